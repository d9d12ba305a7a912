"""Checks that the picture moves as the odometry says that it should.

A stuck camera repeats one picture or a few, perhaps with fresh noise or under a running clock. So each frame is
compared with those of the last two seconds, block by block. Bare blocks and far ones would look the same anyway, and
have no say.
"""

import math
from functools import lru_cache

import cv2
import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL
from synfly_core.observation import Observation

SIZE, _BLOCKS = (64, 48), (8, 6)
_KEPT, _YOUNGEST_S = 64, 0.15  # some drivers send each frame twice
_MOVED_M, _TURNED_RAD = 0.1, 0.05
_FLYING_MPS = 0.45  # faster than a look
_HIGHEST_M = 25.0  # from higher up, a live camera sees the ground move less than it is expected to
_LEAST_TEXTURE, _LEAST_EDGE = 0.3, 4.0  # grey levels a pixel
_STILL_PX, _NOISE = 0.5, 2.0
_LEAST_STILL_BLOCKS = 5
_IN_A_ROW = 2


class StuckCamera:
    def __init__(self) -> None:
        self._greys = np.zeros((_KEPT, SIZE[1], SIZE[0]), np.uint8)
        self._times_s, self._poses = np.zeros(_KEPT), np.zeros((_KEPT, 4, 4))
        self._added, self._epoch, self._repeats = 0, 0, 0

    def is_stuck(self, grey: Array, seen: Observation, speed_mps: float) -> bool:
        """`grey` is the observation's image at `SIZE`."""
        if seen.world_from_camera is None:
            return False
        if seen.epoch != self._epoch and self._repeats < _IN_A_ROW:
            self._added, self._epoch = 0, seen.epoch
        # A vehicle that has stopped for a stuck camera must not take its stillness for proof that the camera works.
        flying = speed_mps > _FLYING_MPS or self._repeats >= _IN_A_ROW
        self._repeats = self._repeats + 1 if self._repeats_one(grey, seen, seen.world_from_camera, flying) else 0
        if not self._repeats:
            place = self._added % _KEPT
            self._greys[place], self._times_s[place], self._poses[place] = grey, seen.time_s, seen.world_from_camera
            self._added += 1
        return self._repeats >= _IN_A_ROW

    def _repeats_one(self, grey: Array, seen: Observation, pose: Array, flying: bool) -> bool:
        """Whether the picture is that of an earlier frame from another pose."""
        kept = slice(min(self._added, _KEPT))
        moves_m = np.linalg.norm(self._poses[kept, :3, 3] - pose[:3, 3], axis=1)
        turns_rad = np.arccos((self._poses[kept, :3, 0] @ pose[:3, 0]).clip(-1, 1))
        motions = np.maximum(moves_m / _MOVED_M, turns_rad / _TURNED_RAD)
        others = np.flatnonzero((motions > 1) & (np.abs(seen.time_s - self._times_s[kept]) > _YOUNGEST_S))
        if not len(others):
            return False
        changes = np.array([cv2.norm(self._greys[other], grey, cv2.NORM_L1) for other in others])
        best = int(((changes + 1) / np.sqrt(motions[others])).argmin())
        likest = others[best]
        texture, edge = _gradients(grey)
        if changes[best] == 0 and (flying or edge.max() > _LEAST_EDGE):
            return True
        down = np.maximum(-_block_rays(seen.camera) @ pose[2, :3], 0)
        least_rad = moves_m[likest] * down**2 / _HIGHEST_M + max(turns_rad[likest] - _TURNED_RAD, 0) / 4
        least_px = least_rad * seen.camera.fx * SIZE[0] / seen.camera.width
        change = _by_block(cv2.absdiff(self._greys[likest], grey).astype(np.float32))
        still = np.count_nonzero((texture > _LEAST_TEXTURE) & (change < np.minimum(least_px, _STILL_PX) * texture))
        moved = np.count_nonzero(change > _NOISE + _STILL_PX * edge)
        return bool(still >= _LEAST_STILL_BLOCKS and still >= 2 * moved)


def _by_block(values: Array) -> Array:
    return cv2.resize(values, _BLOCKS, interpolation=cv2.INTER_AREA).ravel()


def _gradients(grey: Array) -> tuple[Array, Array]:
    """Each block's gradient in its weakest direction and in its strongest. An edge shows no motion along itself."""
    across, down = (cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    xx, yy, xy = _by_block(across * across), _by_block(down * down), _by_block(across * down)
    mean, apart = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return np.sqrt(np.maximum(mean - apart, 0)), np.sqrt(mean + apart)


@lru_cache(maxsize=4)
def _block_rays(camera: Camera) -> Array:
    return np.asarray(camera.resized(*_BLOCKS).rays().reshape(math.prod(_BLOCKS), 3) @ CAMERA_FROM_OPTICAL.T)
