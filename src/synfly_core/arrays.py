"""The array type, and checking and saving arrays."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from synfly_core.errors import InputError

Array = NDArray[Any]


def finite_vectors(name: str, values: ArrayLike) -> Array:
    """Return `values` as floats of shape (3,) or (n, 3), or say what is wrong with them."""
    vectors = np.asarray(values, dtype=np.float64)
    if vectors.ndim not in (1, 2) or vectors.shape[-1] != 3:
        raise InputError(f"{name} must have shape (3,) or (n, 3), not {vectors.shape}")
    if not np.isfinite(vectors).all():
        raise InputError(f"{name} holds NaN or infinity")
    return vectors


def save_array(path: Path, array: Array) -> None:
    """Given a path, `np.save` reports a full disk without naming it."""
    np.save(content := io.BytesIO(), array)
    path.write_bytes(content.getbuffer())


def checked_image(image_rgb: ArrayLike) -> Array:
    image = np.asarray(image_rgb)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise InputError(f"image_rgb must be uint8 of shape (height, width, 3), not {image.dtype} {image.shape}")
    return image


def checked_depth(depth_m: ArrayLike) -> Array:
    depth = np.asarray(depth_m)
    if depth.ndim != 2 or depth.dtype.kind != "f":
        raise InputError(f"depth_m must be a 2-D array of floats, in metres, not {depth.dtype} {depth.shape}")
    return depth
