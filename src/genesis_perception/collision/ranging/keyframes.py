"""The earlier frames that a new one is compared with. They are chosen by where they were taken, and not by when."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from synfly_core import Array, Camera

# A baseline is measured by the pixels of parallax that it gives a point 1 m away. The short one sees what is near
# or has just come into view, and the long one what is far.
SHORT_PX, LONG_PX = 7.0, 24.0
_AHEAD_PX_PER_M = 18.0  # motion along the axis gives parallax only away from the middle
_CRUISE_MPS = 4.0  # above this, the vehicle must see farther, so baselines grow with speed
_NEW_AFTER_PX, _NEW_AFTER_RAD = 1.5, 0.12
_MOST_KEYFRAMES, _OLDEST_S = 90, 15.0
_LEAST_OVERLAP = 0.3
_CHROMA_NOISE, _STRONG_CHROMA, _DETAIL_PER_CHROMA = 6, 20, 0.012
_DETAIL = 60.0  # grey levels that a frame's own deviation is stretched to


@dataclass(frozen=True)
class Keyframe:
    time_s: float
    world_from_optical: Array  # 3x3
    position_m: Array
    detail: Array  # uint8 grey, with exposure and most of the shading taken out; never 0, which marks the unseen

    @classmethod
    def of(cls, time_s: float, world_from_optical: Array, position_m: Array, grey: Array, chroma: Array) -> "Keyframe":
        """`grey` is float32, and `chroma` holds Cr and Cb."""
        logarithm = cv2.log(grey + 24.0)  # a change of exposure is then an offset
        fine = cv2.GaussianBlur(logarithm, (3, 3), 0.55)
        detail = fine - 0.85 * cv2.blur(logarithm, (9, 9)) + _colour_edges(chroma)
        levels = 128.0 + 5 * _DETAIL * (detail - cv2.mean(detail)[0])
        return cls(time_s, world_from_optical, position_m, levels.clip(1, 255).astype(np.uint8))


def _colour_edges(chroma: Array) -> Array:
    """Two things can differ in colour and not in grey. Marking such edges lets one channel match them too."""
    steps = cv2.morphologyEx(cv2.blur(chroma, (3, 3)), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    levels = steps[..., 0].astype(np.float32) + steps[..., 1] - _CHROMA_NOISE
    return np.asarray(levels.clip(0, _STRONG_CHROMA) * _DETAIL_PER_CHROMA)


def baseline_px(steps_m: Array, camera: Camera) -> Array:
    """Of steps (..., 3) on the optical axes."""
    across_px = camera.fx * np.hypot(steps_m[..., 0], steps_m[..., 1])
    return np.asarray(np.hypot(across_px, _AHEAD_PX_PER_M * steps_m[..., 2]))


class Keyframes:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._kept: deque[Keyframe] = deque(maxlen=_MOST_KEYFRAMES)
        self._half_view_rad = np.arctan([camera.width / camera.fx / 2, camera.height / camera.fy / 2])

    def offer(self, frame: Keyframe) -> None:
        """Keep a frame if the camera has moved or turned, so that a hover does not push out what came before."""
        while self._kept and frame.time_s - self._kept[0].time_s > _OLDEST_S:
            self._kept.popleft()
        if self._kept:
            last = self._kept[-1]
            moved_px = math.dist(last.position_m, frame.position_m) * self._camera.fx
            alike = last.world_from_optical[:, 2] @ frame.world_from_optical[:, 2] > math.cos(_NEW_AFTER_RAD)
            if alike and moved_px < _NEW_AFTER_PX * 2:
                return
        self._kept.append(frame)

    def partners(self, frame: Keyframe) -> tuple[Keyframe, Keyframe] | None:
        """The kept frames that give the best short and long baseline, or None if none shares the view."""
        if not self._kept:
            return None
        offsets_m = (np.array([kept.position_m for kept in self._kept]) - frame.position_m) @ frame.world_from_optical
        axes = np.array([kept.world_from_optical[:, 2] for kept in self._kept]) @ frame.world_from_optical
        ages_s = np.abs(frame.time_s - np.array([kept.time_s for kept in self._kept]))  # frames can come out of order
        turns_rad = np.abs(np.arctan2(axes[:, :2], axes[:, 2:]))
        overlap = (1 - turns_rad / (2 * self._half_view_rad)).clip(0).prod(1)
        if overlap.max() < _LEAST_OVERLAP:
            return None
        across_px = self._camera.fx * np.hypot(offsets_m[:, 0], offsets_m[:, 1])
        baselines_px = baseline_px(offsets_m, self._camera) + 0.3
        speed_mps = math.hypot(*offsets_m[-1]) / max(ages_s[-1], 1e-3)
        stretch = min(max(speed_mps / _CRUISE_MPS, 1.0), 2.5)
        cost = 2.0 * (1 - overlap) + 0.15 * np.log1p(ages_s) + np.where(overlap < _LEAST_OVERLAP, np.inf, 0)
        short = cost + np.abs(np.log(baselines_px / (stretch * SHORT_PX)))
        # Only a step across the view shows how far away the middle of it is.
        long = cost + np.abs(np.log(baselines_px / (stretch * LONG_PX))) - 0.5 * across_px / baselines_px
        return self._kept[int(short.argmin())], self._kept[int(long.argmin())]
