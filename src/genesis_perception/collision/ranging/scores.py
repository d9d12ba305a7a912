"""How near a range picture comes to the true depth, and how honest its spread is."""

import numpy as np

from genesis_perception.collision.ranging.picture import SHARES, RangePicture
from synfly_core import Array
from synfly_core.numbers import share

SCORED_WITHIN_M = 20.0  # the sky would flatter
_CLOSE = 1.25


class RangeTally:
    def __init__(self) -> None:
        self.pixels = self._close = self._cells = self._nearer = self._farther = 0

    def add(self, picture: RangePicture, true_m: Array) -> None:
        """`true_m` is in the camera's view, at any resolution. The spread is that of each cell's nearest surface."""
        height, width = true_m.shape
        known = (true_m > 0) & (true_m < SCORED_WITHIN_M)
        ratios = picture.in_source(SHARES[1], (width, height))[known] / true_m[known]
        self.pixels += len(ratios)
        self._close += int(np.count_nonzero((ratios < _CLOSE) & (ratios > 1 / _CLOSE)))
        nearest_m = picture.lens.readings(true_m)
        known = (nearest_m > 0) & (nearest_m < SCORED_WITHIN_M)
        self._cells += int(np.count_nonzero(known))
        self._nearer += int(np.count_nonzero(known & (nearest_m < picture.near_m)))
        self._farther += int(np.count_nonzero(known & (nearest_m > picture.far_m)))

    def scores(self) -> dict[str, float | int | None]:
        return {
            "within_25_percent": share(self._close, self.pixels),
            "inside_interval": share(self._cells - self._nearer - self._farther, self._cells),
            "nearer_than_interval": share(self._nearer, self._cells),
            "pixels": self.pixels,
        }
