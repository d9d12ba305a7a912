"""Carries each range picture into the next, so that what was measured outlasts a frame that shows little.

Two pictures share much of their evidence, so they are averaged by their sureness, and never multiplied as if apart.
"""

import math

import cv2
import numpy as np

from genesis_perception.collision.ranging.picture import depth_of, remoteness_of
from synfly_core import Array, Camera
from synfly_core.frames import OPTICAL_POSE

_HALF_LIFE_S = 0.15  # of an earlier picture's weight, against a new one that is as sure
_LEAST_SPREAD = 0.15
_MOST_RELIEF = 0.35  # an earlier picture can put a surface only this much farther, since things come into view


class Memory:
    def __init__(self, cells: Camera) -> None:
        self._cells, rays = cells, cells.rays()
        self._rays = rays / rays[..., 2:]
        self._last: tuple[float, Array, Array] | None = None  # a time, `world_from_optical`, and depths by cell

    def joined(self, time_s: float, world_from_camera: Array, remoteness: Array) -> Array:
        """The depths (3, rows, columns) of a frame, from the network's remoteness for it and from the frames before."""
        pose = world_from_camera @ OPTICAL_POSE
        if self._last and time_s >= self._last[0]:
            earlier, seen = self._carried(pose, depth_of(remoteness[1]))
            kept = math.pow(0.5, (time_s - self._last[0]) / _HALF_LIFE_S)
            weight = seen * (kept / _spread(earlier) ** 2)
            share = weight / (weight + (1 - kept) / _spread(remoteness) ** 2 + 1e-6)
            remoteness = remoteness + share * np.minimum(earlier - remoteness, _MOST_RELIEF)
        depths_m = depth_of(remoteness)
        if not self._last or time_s >= self._last[0]:
            self._last = time_s, pose, cv2.merge(list(depths_m))
        return depths_m

    def _carried(self, pose: Array, likely_m: Array) -> tuple[Array, Array]:
        """The last picture's remoteness as seen from this pose, and which cells it has."""
        assert self._last is not None
        _, last_pose, last_m = self._last
        last_from_now = np.linalg.solve(last_pose, pose)
        pixels = cv2.transform(self._rays * likely_m[..., None], self._cells.matrix @ last_from_now[:3])
        then_m = np.maximum(pixels[..., 2], 0.05)
        found_m = cv2.remap(
            last_m, pixels[..., :2] / then_m[..., None], None, cv2.INTER_LINEAR, borderValue=(math.nan,) * 3
        )
        behind_m = float(last_from_now[:3, 2] @ last_from_now[:3, 3])
        carried_m = found_m[..., 1] * ((likely_m + behind_m) / then_m) - behind_m
        # The spread is kept as a ratio. Carried in metres, every doubt would close in on a fast camera.
        depths_m = found_m.transpose(2, 0, 1) * (carried_m / found_m[..., 1])
        return remoteness_of(np.fmax(depths_m, 0.1)), (carried_m > 0.1) & (then_m > 0.05)


def _spread(remoteness: Array) -> Array:
    return np.asarray(remoteness[2] - remoteness[0] + _LEAST_SPREAD)
