"""Keeps the route's height over ground that rises."""

import numpy as np

from genesis_perception.collision.ranging.picture import RangePicture
from synfly_core import Array
from synfly_core.frames import OPTICAL_POSE

_EVERY = 4  # cells
_STEEPEST_TAN, _FARTHEST_M, _LEAST_SHARE = 0.4, 7.0, 0.15
_NEW_SHARE, _FIRST_PICTURES = 0.1, 20
_CLEARANCE_M, _KEPT_SHARE = 1.15, 0.75


class Ground:
    def __init__(self) -> None:
        self._height_m: float | None = None
        self._first_m, self._pictures = 0.0, 0

    def add(self, picture: RangePicture, world_from_camera: Array) -> None:
        if picture.measured_to_m < _FARTHEST_M or (height_m := _height_ahead_m(picture, world_from_camera)) is None:
            return
        self._pictures += 1
        share = max(_NEW_SHARE, 1 / self._pictures)
        self._height_m = (1 - share) * (self._height_m or 0.0) + share * height_m
        if self._pictures <= _FIRST_PICTURES:
            self._first_m = self._height_m

    def cruise_m(self, wanted_m: float) -> float:
        """The wanted height, or a higher one that keeps most of the room which it had over the first ground."""
        if self._height_m is None:
            return wanted_m
        return max(wanted_m, self._height_m + min(_CLEARANCE_M, _KEPT_SHARE * (wanted_m - self._first_m)))


def _height_ahead_m(picture: RangePicture, world_from_camera: Array) -> float | None:
    """Of what lies under the camera and is about level, if that fills enough of the picture."""
    rays = picture.lens.cells.rays()[::_EVERY, ::_EVERY]
    depths_m = picture.likely_m[::_EVERY, ::_EVERY, None]
    offsets_m = rays * (depths_m / rays[..., 2:]) @ (world_from_camera @ OPTICAL_POSE)[:3, :3].T
    ranges_m, heights_m = np.hypot(offsets_m[..., 0], offsets_m[..., 1]), offsets_m[..., 2]
    level = np.abs(np.diff(heights_m, axis=0)) < _STEEPEST_TAN * -np.diff(ranges_m, axis=0)
    found_m = np.sort(heights_m[1:][level & (ranges_m[1:] < _FARTHEST_M) & (heights_m[1:] < 0)])
    if len(found_m) < _LEAST_SHARE * level.size:
        return None
    return float(world_from_camera[2, 3] + found_m[len(found_m) * 2 // 3])
