"""Remembers what was near when it left the view.

The shortest primitives are free without being seen, and a branch beside or above the vehicle is in no picture.
"""

import math

import numpy as np
from numba import njit

from genesis_perception.collision.perception import Query
from genesis_perception.collision.ranging.picture import RangePicture
from motion_primitives import Primitives
from motion_primitives.grid import COUNT, SIDE
from synfly_core import Array
from synfly_core.frames import CAMERA_FROM_OPTICAL

_KEPT_S, _KEPT_WITHIN_M = 10.0, 2.5
_NOTED_EVERY_S, _NOTED_WITHIN_M = 0.1, 2.0
_SURE = 1.6  # the likely depth over the near one
_BAND_M = 0.45  # above and below the vehicle
_CUBE_M = 0.1  # one point is kept in each
_SEEN_FROM_M = 0.8  # from here on, a new picture overrules an old one
_CLOSER_M = 0.03


class Passed:
    def __init__(self) -> None:
        self._points = np.empty((0, 4))  # x, y and z in the world, and when each was seen
        self._epoch, self._noted_s = -1, -math.inf
        _closes_in(np.zeros((2, SIDE, 1)), np.zeros((0, 3)), 1.0)  # it compiles now, and not in flight

    def blocks(self, picture: RangePicture, query: Query, primitives: Primitives) -> Array:
        """Which primitives (121,) would close in on something out of sight. The picture is then remembered."""
        seen = query.observation
        if seen.world_from_camera is None:
            return np.zeros(COUNT, bool)
        if seen.epoch != self._epoch or seen.time_s < self._noted_s - _KEPT_S:
            self._points, self._epoch, self._noted_s = self._points[:0], seen.epoch, -math.inf
        rotation, position_m = seen.world_from_camera[:3, :3] @ CAMERA_FROM_OPTICAL, seen.world_from_camera[:3, 3]
        optical_m = (self._points[:, :3] - position_m) @ rotation
        kept = self._still_matter(optical_m, picture, seen.time_s)
        level_m = optical_m[kept] @ (query.level_from_camera @ CAMERA_FROM_OPTICAL).T + query.camera_position_m
        if seen.time_s - self._noted_s >= _NOTED_EVERY_S:
            points_m = _near_points_m(picture) @ rotation.T + position_m
            points_m = points_m[np.abs(points_m[:, 2] - position_m[2]) < _BAND_M + query.margin_m]
            self._note(self._points[kept], points_m, seen.time_s)
        rollouts = primitives.axis_rollouts(query.velocity_mps[0], query.acceleration_mps2[0])
        return np.asarray(_closes_in(rollouts, level_m, primitives.radius_m + query.margin_m).reshape(COUNT))

    def _still_matter(self, optical_m: Array, picture: RangePicture, time_s: float) -> Array:
        cells, distances_m = picture.lens.cells, np.linalg.norm(optical_m, axis=1)
        u, v = cells.project(np.maximum(optical_m, (-np.inf, -np.inf, 1e-3))).T
        in_view = (u > 0) & (u < cells.width - 1) & (v > 0) & (v < cells.height - 1) & (optical_m[:, 2] > 0)
        recent = (time_s - self._points[:, 3] < _KEPT_S) & (distances_m < _KEPT_WITHIN_M)
        return np.asarray(recent & ~(in_view & (distances_m > _SEEN_FROM_M)))

    def _note(self, kept: Array, points_m: Array, time_s: float) -> None:
        points = np.vstack([np.column_stack([points_m, np.full(len(points_m), time_s)]), kept])
        cubes = (points[:, :3] // _CUBE_M).astype(np.int64) @ (1 << 40, 1 << 20, 1)
        self._points, self._noted_s = points[np.unique(cubes, return_index=True)[1]], time_s


def _near_points_m(picture: RangePicture) -> Array:
    """On the optical axes."""
    noted = (picture.likely_m < _NOTED_WITHIN_M) & (picture.likely_m < _SURE * picture.near_m)
    rays = picture.lens.cells.rays()[noted]
    return np.asarray(rays * (picture.likely_m[noted] / rays[:, 2])[:, None])


@njit(cache=True, fastmath=True, nogil=True)
def _closes_in(rollouts: Array, points_m: Array, radius_m: float) -> Array:
    """Whether each rollout (11, 11) comes within the radius of a point, and nearer to it than the vehicle is now."""
    closes = np.zeros((SIDE, SIDE), np.bool_)
    for x, y, z in points_m:
        limit = min(radius_m, np.sqrt(x * x + y * y + z * z) - _CLOSER_M) ** 2 - z * z
        for t in range(rollouts.shape[2] if limit > 0 else 0):
            for ix in range(SIDE):
                room = limit - (rollouts[0, ix, t] - x) ** 2
                for iy in range(SIDE if room > 0 else 0):
                    closes[ix, iy] |= (rollouts[1, iy, t] - y) ** 2 < room
    return closes
