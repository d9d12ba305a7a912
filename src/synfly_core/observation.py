"""One camera frame with all that is known of it, and the one way to find a camera's pose."""

import math
from dataclasses import dataclass, replace

import numpy as np

from synfly_core.arrays import Array
from synfly_core.camera import Camera
from synfly_core.frames import ORIGIN, rigid, rotation_and_position
from synfly_core.state import VehicleState
from synfly_core.vehicle import Vehicle

_OVERTAKEN_S = 1.0  # a frame from longer ago means that the clock started again


@dataclass(frozen=True)
class Observation:
    time_s: float
    image_rgb: Array
    camera: Camera
    world_from_camera: Array | None  # 4x4, with the camera's x forward, y left and z up; None without odometry
    depth_m: Array | None = None
    epoch: int = 0  # poses of different epochs share no world and no clock

    @classmethod
    def still(cls, image_rgb: Array, camera: Camera) -> "Observation":
        """A picture on its own, with no time and no place in a world."""
        return cls(0.0, image_rgb, camera, None)


def camera_pose(state: VehicleState, vehicle: Vehicle, camera: Camera | None = None) -> Array:
    """`world_from_camera`, 4x4, for the vehicle's camera when the vehicle is in this state."""
    rotation = state.world_from_body @ vehicle.body_from_camera(camera)
    position_m = state.position_m + state.world_from_body @ np.array(vehicle.camera_position_m)
    return rigid(rotation, position_m)


class Epochs:
    """Numbers the epochs of a camera's poses, where no odometry gives their velocity."""

    def __init__(self) -> None:
        self._epoch, self._time_s = 0, -math.inf
        self._last: VehicleState | None = None
        self._has_velocity = False

    def is_overtaken(self, time_s: float) -> bool:
        return 0 < self._time_s - time_s < _OVERTAKEN_S

    def of(self, time_s: float, world_from_camera: Array) -> int:
        rotation, position_m = rotation_and_position(world_from_camera)
        last, state = self._last, VehicleState(time_s, position_m, rotation, ORIGIN)
        if last and time_s == last.time_s and math.dist(position_m, last.position_m) < 1e-6:
            return self._epoch
        joined = False
        if last and time_s > last.time_s:
            moving = replace(state, velocity_world_mps=(position_m - last.position_m) / (time_s - last.time_s))
            # The velocity before this step must explain it. The first step has none to go by.
            velocity = (last if self._has_velocity else moving).velocity_world_mps
            before, after = (replace(one, velocity_world_mps=velocity) for one in (last, state))
            joined = moving.valid and not after.jumped_from(before)
            state = moving if joined else state
        self._last, self._time_s, self._has_velocity = state, time_s, joined
        self._epoch += not joined
        return self._epoch
