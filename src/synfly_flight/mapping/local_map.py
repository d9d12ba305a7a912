"""What has been seen around the vehicle: occupied, free and unknown, in a fixed amount of memory."""

import math

import cv2
import numpy as np

from genesis_perception.collision.ranging.picture import FARTHEST_M, RangePicture
from synfly_core import Array
from synfly_core.frames import OPTICAL_POSE
from synfly_flight.mapping import fusion
from synfly_flight.mapping.grid import CUBE_M, EVIDENCE, SOLID, clear_rim, empty_grid

# An estimator drifts mostly with the way travelled, so the map's age is in metres.
_AGE_PER_S = 0.15
FRESH_FOR = 6.0  # what is older is too far off to be flown close to, or through unseen
_EXACT_WITHIN_M = 3.0
_CLOSE_M, _SURE_CLOSE_BY = 1.6, 2.0
_THIN, _THIN_PAST_NEAR = (
    4.0,
    1.2,
)  # a branch may show only in the near depth
_BARRED_CUBES = 2
_SHORT_SIGHTED_FOR = 12.0
_MEASURED = 1.4  # the likely depth over the near one
_EDGE_STEP = 1.22  # between the depths on either side of a cell
_TOUCHING_M = 0.06  # beyond the vehicle's radius


class LocalMap:
    def __init__(self, vehicle_radius_m: float) -> None:
        self.grid = empty_grid(vehicle_radius_m + _TOUCHING_M)
        self.age = self._short_sighted_until = 0.0
        self._last: tuple[float, Array] | None = None

    def add(self, picture: RangePicture, time_s: float, world_from_camera: Array) -> None:
        self._move_to(time_s, world_from_camera[:3, 3])
        cells, near_m, likely_m = picture.lens.cells, picture.near_m, picture.likely_m
        view = world_from_camera @ OPTICAL_POSE, (cells.fx, cells.fy, cells.cx, cells.cy)
        fusion.forget(self.grid, near_m, likely_m, *view, self.age)
        sight_m = fusion.ROUGH_FROM_M if self.age < self._short_sighted_until else FARTHEST_M
        fusion.mark_surfaces(self.grid, _surfaces_m(picture), sight_m, *view, self.age)
        # Until the vehicle has moved enough to measure, the likely depth goes by looks alone.
        sight_m = min(sight_m, picture.measured_to_m)
        fusion.mark_space(self.grid, measured_free_m(picture), likely_m, sight_m, *view, self.age)
        fusion.doubt_beyond_the_picture(self.grid, likely_m, sight_m, *view)

    def bar(self, places_m: Array) -> None:
        """The vehicle could not get to these places (n, 3), whatever the pictures showed."""
        fusion.bar(self.grid, places_m, _BARRED_CUBES)

    def forget_rough(self) -> None:
        """A door can seem shut from afar. So for a while, keep and add only what is seen from close by."""
        if self.age >= self._short_sighted_until:
            fusion.forget_rough(self.grid)
        self._short_sighted_until = self.age + _SHORT_SIGHTED_FOR

    def solid_m(self) -> Array:
        """Every occupied point (n, 3)."""
        points = self.grid.points[: self.grid.used[0]]
        return np.asarray(points[points[:, EVIDENCE] >= SOLID, :3])

    def around_m(self, position_m: Array, within_m: float, exact: bool) -> Array:
        """Occupied points (n, 3) that are fresh. The `exact` ones were also seen from close by."""
        return fusion.points_around(
            self.grid, position_m, within_m, self.age - FRESH_FOR, _EXACT_WITHIN_M if exact else math.inf
        )

    def _move_to(self, time_s: float, position_m: Array) -> None:
        if self._last:
            self.age += math.dist(position_m, self._last[1]) + _AGE_PER_S * abs(time_s - self._last[0]) + 1e-6
            clear_rim(self.grid, *(np.floor(place_m / CUBE_M).astype(int) for place_m in (self._last[1], position_m)))
        self._last = time_s, position_m


def measured_free_m(picture: RangePicture) -> Array:
    """How far each cell is free by measurement. Before a bare wall, even the near depth is a guess."""
    spread = picture.likely_m / picture.near_m
    return np.asarray(picture.near_m * np.minimum(spread**-0.15, np.maximum(_MEASURED / spread, 0.55) ** 1.5))


def _surfaces_m(picture: RangePicture) -> Array:
    """The depth of each cell that has a surface for the map, and the farthest for the others.

    Far off, that takes a sure cell which does not only bridge the step from a near thing to a far one. Close by it
    takes less, since what is close will soon be beside the vehicle and in no picture.
    """
    near_m, likely_m, around = picture.near_m, picture.likely_m, np.ones((3, 3), np.uint8)
    nearest_m, farthest_m = cv2.erode(likely_m, around), cv2.dilate(likely_m, around)
    bridging = (farthest_m > _EDGE_STEP * nearest_m) & (likely_m > 1.05 * nearest_m)
    sure = likely_m < np.where(likely_m < _CLOSE_M, _SURE_CLOSE_BY, fusion.SURE) * near_m
    thin = (likely_m > _THIN * near_m) & (near_m < min(_CLOSE_M, 0.5 * picture.measured_to_m))
    return np.asarray(np.where(sure & ~bridging, likely_m, np.where(thin, _THIN_PAST_NEAR * near_m, FARTHEST_M)))
