"""Spots images that a network must not be believed on."""

import math

import cv2
import numpy as np

from synfly_core import Array
from synfly_core.frames import wrap_angle
from synfly_core.state import VehicleState
from synfly_flight.pilot.command import Fault

_BLACK, _WHITE, _MOSTLY = 20, 250, 0.95  # video black is 16
_FROZEN_S, _FROZEN_M, _FROZEN_RAD = 0.15, 0.1, 0.05


class ImageHealth:
    def __init__(self) -> None:
        self._pixels = b""
        self._first_seen: VehicleState | None = None

    def check(self, image_rgb: Array, state: VehicleState | None) -> Fault | None:
        sample = cv2.resize(image_rgb, (64, 48), interpolation=cv2.INTER_NEAREST)
        pixels = sample.tobytes()
        if pixels != self._pixels or self._first_seen is None:
            self._pixels, self._first_seen = pixels, state
        grey = cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY)
        if np.count_nonzero(grey < _BLACK) > _MOSTLY * grey.size:
            return Fault.IMAGE_BLACK
        if np.count_nonzero(grey > _WHITE) > _MOSTLY * grey.size:
            return Fault.IMAGE_SATURATED
        if state and self._first_seen and _moved(self._first_seen, state):
            return Fault.IMAGE_FROZEN
        return None


def _moved(before: VehicleState, after: VehicleState) -> bool:
    elapsed_s = abs(after.time_s - before.time_s)
    return elapsed_s > _FROZEN_S and (
        math.dist(before.position_m, after.position_m) > _FROZEN_M
        or after.speed_mps * _FROZEN_S > _FROZEN_M / 2
        or abs(wrap_angle(after.yaw_rad - before.yaw_rad)) > _FROZEN_RAD
    )
