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
_ATTITUDE_ERROR_RAD = 0.09
_FLYING_MPS = 0.45  # faster than a look
_HIGHEST_M = 25.0  # from higher up, a live camera sees the ground move less than it is expected to
_LEAST_TEXTURE, _LEAST_EDGE, _NOISE = 0.3, 4.0, 2.0  # in grey levels
# A frozen picture may have fresh noise. A cycle must match more closely, since a tiled floor comes round again too.
_FROZEN_PX, _CYCLE_PX = 0.5, 0.08
_LEAST_BLOCKS = 5
# How long a picture must go on repeating. A plain one without noise, as simulators draw, can do so by chance.
_RICH_FOR_S, _PLAIN_FOR_S = 0.01, 0.27


class StuckCamera:
    def __init__(self) -> None:
        self._greys = np.zeros((_KEPT, SIZE[1], SIZE[0]), np.uint8)
        self._times_s, self._poses = np.zeros(_KEPT), np.zeros((_KEPT, 4, 4))
        self._added = self._epoch = 0
        self._repeats_since_s: float | None = None
        self._stuck = False

    def is_stuck(self, grey: Array, seen: Observation, speed_mps: float) -> bool:
        """`grey` is the observation's image at `SIZE`."""
        if seen.world_from_camera is None:
            return False
        if seen.epoch != self._epoch and not self._stuck:
            self._added, self._epoch = 0, seen.epoch
        texture, edge = _gradients(grey)
        # A vehicle that has stopped for a stuck camera must not take its stillness for proof that the camera works.
        must_change = self._stuck or speed_mps > _FLYING_MPS or edge.max() > _LEAST_EDGE
        if not self._repeats_one(grey, seen, seen.world_from_camera, (texture, edge), must_change):
            place = self._added % _KEPT
            self._greys[place], self._times_s[place], self._poses[place] = grey, seen.time_s, seen.world_from_camera
            self._added, self._repeats_since_s, self._stuck = self._added + 1, None, False
        elif self._repeats_since_s is None:
            self._repeats_since_s = seen.time_s
        else:
            rich = np.count_nonzero(texture > _LEAST_TEXTURE) > texture.size / 3
            self._stuck |= abs(seen.time_s - self._repeats_since_s) > (_RICH_FOR_S if rich else _PLAIN_FOR_S)
        return self._stuck

    def _repeats_one(
        self, grey: Array, seen: Observation, pose: Array, gradients: tuple[Array, Array], must_change: bool
    ) -> bool:
        """Whether the picture is that of an earlier frame from another pose."""
        kept = slice(min(self._added, _KEPT))
        ages_s = np.abs(seen.time_s - self._times_s[kept])
        moves_m = np.linalg.norm(self._poses[kept, :3, 3] - pose[:3, 3], axis=1)
        turns_rad = np.arccos((self._poses[kept, :3, 0] @ pose[:3, 0]).clip(-1, 1))
        motions = np.maximum(moves_m / _MOVED_M, turns_rad / _TURNED_RAD)
        others = np.flatnonzero((motions > 1) & (ages_s > _YOUNGEST_S))
        if not len(others):
            return False
        changes = np.array([cv2.norm(self._greys[other], grey, cv2.NORM_L1) for other in others])
        best = int(((changes + 1) / np.sqrt(motions[others])).argmin())
        if changes[best] == 0 and must_change:
            return True
        likest, (texture, edge) = others[best], gradients
        down = np.maximum(-_block_rays(seen.camera) @ pose[2, :3], 0)
        least_rad = moves_m[likest] * down**2 / _HIGHEST_M + max(turns_rad[likest] - _ATTITUDE_ERROR_RAD, 0) / 4
        frozen = changes[ages_s[others].argmin()] < 1.5 * changes[best]
        least_px = least_rad * seen.camera.fx * SIZE[0] / seen.camera.width
        still_px = np.minimum(least_px, _FROZEN_PX if frozen else _CYCLE_PX)
        change = _by_block(cv2.absdiff(self._greys[likest], grey).astype(np.float32))
        still = np.count_nonzero((texture > _LEAST_TEXTURE) & (change < still_px * texture))
        moved = np.count_nonzero(change > _NOISE + _FROZEN_PX * edge)
        return bool(still >= _LEAST_BLOCKS and still >= 2 * moved)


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
