"""Signs of how well an adaptation went that need no real label."""

from collections.abc import Sequence

import cv2
import numpy as np

from synfly_core import Array

_PATCH_PX, _DIRECTIONS, _QUANTILES = 5, 64, np.linspace(0.02, 0.98, 25)
_ALIKE = 0.92  # the correlation of two thumbnails of one view


def geometry(converted: Array, classes: Array) -> float:
    """The chance that a true outline has more contrast than the inside of a surface: 1 if all survive, 0.5 if none."""
    contrast = np.maximum(*(np.abs(np.gradient(converted.astype(np.float32), axis=axis)).sum(-1) for axis in (1, 2)))
    ring = np.ones((3, 3), np.uint8)
    outline = np.stack([cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, ring) > 0 for labels in classes])
    on, off = contrast[outline], np.sort(contrast[~outline])
    if not len(on) or not len(off):
        return 0.5
    return float(np.mean([np.searchsorted(off, on, side) for side in ("left", "right")]) / len(off))


def realism(simulated: Array, converted: Array, real: Array) -> float:
    """The share of the distance from simulated to real patches that translation has closed: at most 1."""
    start, now, goal = map(_patch_quantiles, (simulated, converted, real))
    return float(1 - np.abs(now - goal).mean() / max(np.abs(start - goal).mean(), 1e-6))


def agreement(first: Array, second: Array) -> float:
    """Cohen's kappa of two models' answers: 1 if alike, and 0 if no more than by chance, as constant answers are."""
    count = int(max(first.max(), second.max())) + 1
    chance = (
        float(np.bincount(first.ravel(), minlength=count) @ np.bincount(second.ravel(), minlength=count))
        / first.size**2
    )
    return float((np.mean(first == second) - chance) / max(1 - chance, 1e-6))


def distinct_views(images: Sequence[Array]) -> int:
    """How many images are unlike every one counted before them. A camera left standing gives one."""
    kept = np.empty((0, 16 * 12), np.float32)
    for image in images:
        small = cv2.resize(image, (16, 12), interpolation=cv2.INTER_AREA).mean(-1, dtype=np.float32)
        small = (small - small.mean(1, keepdims=True)).ravel()  # sky above ground is common to every view
        if small.std() > 1 and not (kept @ (unit := small / np.linalg.norm(small)) > _ALIKE).any():
            kept = np.vstack([kept, unit])
    return len(kept)


def _patch_quantiles(images: Array) -> Array:
    """Of random projections of patches, at three scales and in three bands of rows: a sliced Wasserstein sketch."""
    rng, found = np.random.default_rng(0), []
    for shrink in (1, 2, 4):
        small = np.stack(
            [cv2.resize(image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA) for image in images]
        )
        side = min(_PATCH_PX, *small.shape[1:3])
        patches = np.lib.stride_tricks.sliding_window_view(small, (side, side), (1, 2))
        directions = rng.standard_normal((3, side, side, _DIRECTIONS))
        directions[..., ::2] -= directions[..., ::2].mean((1, 2), keepdims=True)  # half see texture alone
        for band in np.array_split(patches, min(3, patches.shape[1]), axis=1):
            chosen = band[tuple((rng.random((3, 2000)) * np.array(band.shape[:3])[:, None]).astype(int))]
            found.append(np.quantile(np.tensordot(chosen, directions, 3), _QUANTILES, axis=0))
    return np.stack(found)
