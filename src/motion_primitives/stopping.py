"""Brakes straight, and then holds the place where the vehicle stopped."""

import math

import numpy as np

from synfly_core import Array

_EASE_S = 0.3  # the brake eases off over the last of the speed, or a lagging vehicle would swing back
_STOPPED_MPS = 0.15
_STIFFNESS_PER_S2 = 2.5
_LEASH_M = 0.5  # nobody has looked at the way back, so a vehicle pushed farther is held where it is


def limited(vector: Array, length: float) -> Array:
    """The vector, shortened to `length` if it is longer."""
    return vector * (length / max(math.hypot(*vector), length))


class Stopper:
    def __init__(self, brake_mps2: float) -> None:
        self._brake_mps2 = brake_mps2
        self._anchor_m: Array | None = None

    def release(self) -> None:
        self._anchor_m = None

    def brake(self, velocity_mps: Array) -> Array:
        return limited(-velocity_mps / _EASE_S, self._brake_mps2)

    def hold(self, position_m: Array, velocity_mps: Array) -> Array:
        """The horizontal acceleration that stops the vehicle and keeps it there."""
        speed_mps = math.hypot(*velocity_mps)
        if speed_mps > self._brake_mps2 * _EASE_S:
            self._anchor_m = None
        elif self._anchor_m is None and speed_mps < _STOPPED_MPS:
            self._anchor_m = position_m + velocity_mps * _EASE_S
        if self._anchor_m is None:
            return self.brake(velocity_mps)
        pull = limited(self._anchor_m - position_m, _LEASH_M)
        self._anchor_m = position_m + pull
        return np.asarray(self.brake(velocity_mps - pull * (_STIFFNESS_PER_S2 * _EASE_S)))
