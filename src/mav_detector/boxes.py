"""Geometry of boxes (n, 4): left, top, right and bottom."""

import numpy as np

from synfly_core import Array


def areas(boxes: Array) -> Array:
    return np.asarray((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]))


def intersections(first: Array, second: Array) -> Array:
    """Areas (n, m)."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    return np.asarray(sides.clip(0).prod(-1))


def overlaps(first: Array, second: Array) -> Array:
    """Intersection over union (n, m)."""
    shared = intersections(first, second)
    return np.asarray(shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9))


def centres_inside(first: Array, second: Array) -> Array:
    """Whether the middle of each of `first` lies in each of `second` (n, m)."""
    middles = (first[:, None, :2] + first[:, None, 2:]) / 2
    return np.asarray(((second[:, :2] <= middles) & (middles <= second[:, 2:])).all(-1))
