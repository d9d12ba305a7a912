"""The wedge of the flight plane that a camera sees, and the primitives that leave it."""

import math
from dataclasses import dataclass

import numpy as np

from motion_primitives.grid import COUNT, Primitives
from synfly_core import Array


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
