"""Finds the depth image that serves a colour one."""

from collections import deque

import numpy as np

from synfly_core import Array
from synfly_core.frames import OPTICAL_POSE
from synfly_core.observation import camera_pose
from synfly_core.state import StateHistory
from synfly_core.vehicle import Vehicle
from synfly_io.depth import DepthImage

LOST = "depth is missing, so it flies by colour alone"
_PAIRED_S = 0.2  # the vehicle's own motion between the two is made up for


class DepthInput:
    def __init__(self, history: StateHistory, vehicle: Vehicle) -> None:
        self._history, self._vehicle = history, vehicle
        self._recent: deque[tuple[DepthImage, int]] = deque(maxlen=8)  # each with its epoch

    def add(self, image: DepthImage) -> None:
        self._recent.append((image, self._history.epoch))

    def at(self, time_s: float) -> DepthImage | None:
        """The nearest in time, placed as the colour camera was then. None if depth has stopped coming."""
        usable = [image for image, epoch in self._recent if epoch == self._history.epoch]
        nearest = min(usable, key=lambda image: abs(image.time_s - time_s), default=None)
        if nearest is None or abs(nearest.time_s - time_s) > _PAIRED_S or self._history.newest is None:
            return None
        return nearest.as_at(time_s, self.world_from_optical)

    def world_from_optical(self, time_s: float) -> Array:
        state = self._history.at(time_s)
        assert state is not None
        return np.asarray(camera_pose(state, self._vehicle) @ OPTICAL_POSE)
