"""Spots images that a network must not be believed on."""

import cv2
import numpy as np

from synfly_core.observation import Observation
from synfly_flight.pilot.command import Fault
from synfly_flight.safety.stuck_camera import SIZE, StuckCamera

_BLACK, _WHITE, _MOSTLY = 20, 250, 0.95  # video black is 16


class ImageHealth:
    def __init__(self) -> None:
        self._stuck = StuckCamera()

    def check(self, seen: Observation, speed_mps: float) -> Fault | None:
        doubled = cv2.cvtColor(cv2.resize(seen.image_rgb, (2 * SIZE[0], 2 * SIZE[1])), cv2.COLOR_RGB2GRAY)
        grey = cv2.resize(doubled, SIZE, interpolation=cv2.INTER_AREA)
        if np.count_nonzero(grey < _BLACK) > _MOSTLY * grey.size:
            return Fault.IMAGE_BLACK
        if np.count_nonzero(grey > _WHITE) > _MOSTLY * grey.size:
            return Fault.IMAGE_SATURATED
        return Fault.IMAGE_FROZEN if self._stuck.is_stuck(grey, seen, speed_mps) else None
