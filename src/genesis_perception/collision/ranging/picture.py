"""A range picture: for each direction of a camera, the likely depth and how far off that may be."""

import math
from dataclasses import dataclass

import numpy as np

from genesis_perception.collision.ranging.lens import Lens
from synfly_core import Array

SHARES = 0.05, 0.5, 0.95  # the chance that a surface is nearer than each of a picture's three depths
FAR_NEARNESS = 0.03  # added before taking a logarithm, so that what is very far counts as all alike
FARTHEST_M = 60.0
_SMALL_WIDTH_PX = 160


def remoteness_of(depth_m: Array) -> Array:
    """The scale that the network works in: the logarithm of depth close by, levelling off past 30 m."""
    return np.asarray(-np.log(1 / depth_m + FAR_NEARNESS))


def depth_of(remoteness: Array) -> Array:
    return np.asarray(1 / np.maximum(np.exp(-remoteness) - FAR_NEARNESS, 1 / FARTHEST_M))


@dataclass(frozen=True)
class RangePicture:
    lens: Lens
    depths_m: Array  # float32 (3, rows, columns), at `SHARES`: of the nearest surface in the cell, along the axis
    measured_to_m: float = math.inf  # by the baseline: no near depth from motion is past this

    @property
    def near_m(self) -> Array:
        return np.asarray(self.depths_m[0])

    @property
    def likely_m(self) -> Array:
        return np.asarray(self.depths_m[1])

    @property
    def far_m(self) -> Array:
        return np.asarray(self.depths_m[2])

    def in_source(self, share: float, size: tuple[int, int] | None = None) -> Array:
        """The depths at one of `SHARES`, in the camera's own view, and at its size unless given a width and height."""
        source = self.lens.source
        return self.lens.in_source(self.depths_m[SHARES.index(share)], *(size or (source.width, source.height)))

    def small(self) -> Array:
        """The likely depths in the camera's own view and shape, at a width that loses none of them."""
        camera = self.lens.source.at_width(min(_SMALL_WIDTH_PX, self.lens.source.width))
        return self.in_source(SHARES[1], (camera.width, camera.height))
