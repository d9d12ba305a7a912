"""What a stereo depth camera makes of the true depth: noise that grows with distance, holes, and a limited range."""

import cv2
import numpy as np

from synfly_core import Array

RANGE_M = (0.3, 8.0)
_NOISE_PER_M = 0.005  # the deviation is this times the depth squared: 2% at 4 m
_HOLES_SHARE, _EDGE_HOLES_SHARE = 0.06, 0.5
_EDGE = 1.2  # the ratio of neighbouring depths at which one lens no longer sees what the other does
_PATCHES = (24, 18)  # errors and holes come in patches, as a stereo matcher's do


def sensed_depth(true_m: Array, rng: np.random.Generator) -> Array:
    def patchy() -> Array:
        return cv2.resize(rng.standard_normal(_PATCHES[::-1], np.float32), true_m.shape[::-1])

    depth_m = true_m * (1 + _NOISE_PER_M * true_m * patchy())
    gaps = patchy()
    at_edge = true_m > _EDGE * cv2.erode(true_m, np.ones((3, 3), np.uint8))
    holes = (gaps < np.quantile(gaps, _HOLES_SHARE)) | (at_edge & (rng.random(true_m.shape) < _EDGE_HOLES_SHARE))
    return np.where(holes | (true_m < RANGE_M[0]) | (true_m > RANGE_M[1]), np.float32(0), depth_m)
