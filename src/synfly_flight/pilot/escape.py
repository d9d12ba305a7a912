"""A brake that steers: it stops as hard as ever, and bends round what the map holds."""

import math

import numpy as np

from synfly_core import Array
from synfly_flight.mapping.grid import kernel

_STEERS_ABOVE_MPS = 0.8
_SHARES = np.array([0.0, -0.3, 0.3, -0.65, 0.65, -1.0, 1.0])  # of the acceleration that the brake leaves over
_BAND_M, _ENOUGH_M = 0.15, 0.35  # beyond the vehicle's radius
_ROOM_PER_SHARE_M = 0.08  # what a swerve must gain
_LAG_S, _STEP_S = 0.2, 0.08


def sideways_mps2(
    position_m: Array, velocity_mps: Array, points_m: Array, brake_mps2: float, most_mps2: float, radius_m: float
) -> Array:
    """What to add, in the world's x and y, to a straight brake."""
    speed_mps = math.hypot(*velocity_mps[:2])
    if speed_mps < _STEERS_ABOVE_MPS or most_mps2 <= brake_mps2:
        return np.zeros(2)
    ahead = velocity_mps[:2] / speed_mps
    left, offsets_m = np.array([-ahead[1], ahead[0]]), points_m - position_m
    level_m = offsets_m[np.abs(offsets_m[:, 2]) < radius_m + _BAND_M, :2] @ np.column_stack([ahead, left])
    pushes_mps2 = _SHARES * math.sqrt(most_mps2**2 - brake_mps2**2)
    rooms_m = np.minimum(_distances_m(level_m, speed_mps, brake_mps2, pushes_mps2), radius_m + _ENOUGH_M)
    return np.asarray(left * pushes_mps2[(rooms_m - _ROOM_PER_SHARE_M * np.abs(_SHARES)).argmax()])


@kernel
def _distances_m(points_m: Array, speed_mps: float, brake_mps2: float, pushes_mps2: Array) -> Array:
    """How near each stop comes to a point. The vehicle starts at the origin, along x."""
    squared = np.full(len(pushes_mps2), 1e6)
    for push in range(len(pushes_mps2)):
        x, y, heading, speed = speed_mps * _LAG_S, 0.0, 0.0, speed_mps
        while speed > 0:
            for point in range(len(points_m)):
                squared[push] = min(squared[push], (points_m[point, 0] - x) ** 2 + (points_m[point, 1] - y) ** 2)
            x, y = x + speed * _STEP_S * np.cos(heading), y + speed * _STEP_S * np.sin(heading)
            heading += _STEP_S * pushes_mps2[push] / speed * (speed > _STEERS_ABOVE_MPS)
            speed -= _STEP_S * brake_mps2
    return np.asarray(np.sqrt(squared))
