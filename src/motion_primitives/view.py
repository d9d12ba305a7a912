"""The wedge of the flight plane that a camera sees, and the primitives that leave it."""

import math
from dataclasses import dataclass

import numpy as np

from motion_primitives.grid import COUNT, Primitives
from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, wrap_angle, yaw_of

NEAREST_SEEN_M = 0.6  # a camera that is mounted off the flight plane must see it from this close


@dataclass(frozen=True)
class View:
    """Bearings from `right_rad` to `left_rad`, less than half a turn apart, seen from a point of the level frame."""

    right_rad: float
    left_rad: float
    x_m: float = 0.0
    y_m: float = 0.0

    @property
    def empty(self) -> bool:
        return self.left_rad <= self.right_rad

    def hides(self, x_m: Array, y_m: Array) -> Array:
        x, y = x_m - self.x_m, y_m - self.y_m
        past_left = y * math.cos(self.left_rad) > x * math.sin(self.left_rad)
        past_right = y * math.cos(self.right_rad) < x * math.sin(self.right_rad)
        return np.asarray(past_left | past_right | self.empty)

    def blocks(self, primitives: Primitives, velocity_mps: Array, acceleration_mps2: Array) -> Array:
        """Which primitives (..., 121) the field of view alone blocks."""
        rollouts = primitives.axis_rollouts(velocity_mps, acceleration_mps2)
        x, y = rollouts[..., 0, :, None, :], rollouts[..., 1, None, :, :]
        far = x * x > primitives.near_m**2 - y * y
        return np.asarray((far & self.hides(x, y)).any(-1)).reshape(*velocity_mps.shape[:-1], COUNT)


def view_through(pinhole: Camera, level_from_camera: Array, position_m: Array) -> View:
    """The wedge that lies inside all four sides of a pinhole's image."""
    fx, fy, left_px, top_px = pinhole.fx, pinhole.fy, pinhole.cx + 0.5, pinhole.cy + 0.5
    sides = [(fx, 0, left_px), (-fx, 0, pinhole.width - left_px), (0, fy, top_px), (0, -fy, pinhole.height - top_px)]
    heading_rad, (x_m, y_m, z_m) = yaw_of(level_from_camera), position_m.tolist()
    right_rad, left_rad = -math.pi / 2, math.pi / 2
    for x, y, z in (sides @ (level_from_camera @ CAMERA_FROM_OPTICAL).T).tolist():  # each points inward
        needed = max(z * z_m / NEAREST_SEEN_M, 0.0) / (math.hypot(x, y) + 1e-9)
        middle_rad, half_rad = wrap_angle(math.atan2(y, x) - heading_rad), math.acos(min(needed, 1.0))
        right_rad, left_rad = max(right_rad, middle_rad - half_rad), min(left_rad, middle_rad + half_rad)
    return View(heading_rad + right_rad, heading_rad + left_rad, x_m, y_m) if right_rad < left_rad else View(0.0, 0.0)
