"""Turns a cut-out to a size and a roll, and blends it into a picture."""

import hashlib
import math
import os
import tempfile
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from synfly_core import Array, InputError
from synfly_core.arrays import save_array
from synfly_io.pictures import read_picture, resized

_MARGIN_PX = 4
_FAINT_ALPHA = 40


@lru_cache(maxsize=512)
def sprite(file: str, longest_px: int, scratch: Path) -> Array:
    """A cut-out with its colour multiplied by alpha, trimmed, and no larger than is needed.

    One from a 4K frame takes as long to read as twenty composites, so its small copy is kept in `scratch`.
    """
    kept = scratch / f"{hashlib.sha256(os.fsencode(file)).hexdigest()}.npy"
    if kept.exists():
        return np.asarray(np.load(kept))
    rgba = read_picture(Path(file), cv2.IMREAD_UNCHANGED)
    if rgba is None or rgba.shape[2:] != (4,):
        raise InputError(f"{file}: a cut-out is a PNG with an alpha channel")
    rgba = cv2.convertScaleAbs(rgba, alpha=255 / np.iinfo(rgba.dtype).max)
    x, y, width, height = cv2.boundingRect((rgba[..., 3] > _FAINT_ALPHA).view(np.uint8))
    if not width:
        raise InputError(f"{file}: the cut-out is empty")
    scale = min(longest_px / max(width, height), 1.0)
    trimmed = cv2.cvtColor(rgba[y : y + height, x : x + width], cv2.COLOR_RGBA2mRGBA)
    small = resized(trimmed, max(round(scale * width), 1), max(round(scale * height), 1))
    if scale < 1:
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as draft:  # other processes may be reading
            save_array(Path(draft.name), small)
        os.replace(draft.name, kept)
    return small


def posed(rgba: Array, size_px: float, roll_deg: float, rng: np.random.Generator) -> Array:
    """Float RGBA with a clear margin. It is turned at twice the size, so thin arms stay sharp."""
    height, width, _ = rgba.shape
    scale = 2 * size_px / max(width, height)
    if scale < 0.8:
        rgba = resized(rgba, max(round(scale * width), 1), max(round(scale * height), 1))
    cos, sin = math.cos(math.radians(roll_deg)), math.sin(math.radians(roll_deg))
    turn = np.array([[cos, sin], [-sin, cos]]) * scale * np.divide((width, height), rgba.shape[1::-1])
    sides = 2 * (np.ceil(np.abs(turn) @ rgba.shape[1::-1] / 2).astype(int) + 2 * _MARGIN_PX)
    shift = (sides - 1) / 2 - turn @ (np.array(rgba.shape[1::-1]) - 1) / 2 + rng.uniform(-1, 1, 2)
    turned = cv2.warpAffine(rgba, np.column_stack([turn, shift]), sides.tolist())
    patch = resized(turned, *(sides // 2).tolist()).astype(np.float32)
    patch[..., 3] /= 255
    return patch


def blend(window: Array, patch: Array, method: str, rng: np.random.Generator) -> None:
    """Paste float RGBA into a part of a picture of the same size: `alpha`, `gaussian` or `poisson`."""
    if method == "gaussian":
        patch = cv2.GaussianBlur(patch, (0, 0), rng.uniform(0.35, 0.8))
    if method == "poisson" and min(window.shape[:2]) > 2 * _MARGIN_PX:
        # Gradients are taken from the drone on a plain ground, since along its own thin outline it would dissolve.
        plain = cv2.convertScaleAbs(patch[..., :3] + (1 - patch[..., 3:]) * cv2.mean(window)[:3])
        height, width = window.shape[:2]
        window[:] = cv2.seamlessClone(
            plain, window.copy(), np.full((height, width), 255, np.uint8), (width // 2, height // 2), cv2.MIXED_CLONE
        )
    else:
        window[:] = cv2.convertScaleAbs(patch[..., :3] + (1 - patch[..., 3:]) * window)
