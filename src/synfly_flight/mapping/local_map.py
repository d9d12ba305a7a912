"""What has been seen around the vehicle: occupied, free and unknown, in a fixed amount of memory."""

import math

import cv2
import numpy as np

from genesis_perception.collision.ranging.picture import RangePicture
from synfly_core import Array
from synfly_core.frames import OPTICAL_POSE
from synfly_flight.mapping import fusion
from synfly_flight.mapping.grid import EVIDENCE, SOLID, empty_grid

# An estimator drifts mostly with the way travelled, so the map's age is in metres. A climb counts for more, since the
# grid wraps round sooner in height.
_AGE_PER_S, _AGE_PER_CLIMB = 0.15, 2.0
FRESH_FOR = 6.0  # what is older is too far off to be flown close to, or through unseen
_EXACT_WITHIN_M = 3.0
_DOUBTS_FROM_M = 7.0
_MEASURED = 1.4  # the likely depth over the near one
_EDGE_STEP = 1.22  # between the depths on either side of a cell
_TOUCHING_M = 0.06  # beyond the vehicle's radius


class LocalMap:
    def __init__(self, vehicle_radius_m: float) -> None:
        self.grid = empty_grid(vehicle_radius_m + _TOUCHING_M)
        self.age = 0.0
        self._last: tuple[float, Array] | None = None

    def add(self, picture: RangePicture, time_s: float, world_from_camera: Array) -> None:
        position_m = world_from_camera[:3, 3]
        if self._last:
            x, y, z = (position_m - self._last[1]).tolist()
            self.age += math.hypot(x, y, _AGE_PER_CLIMB * z) + _AGE_PER_S * abs(time_s - self._last[0]) + 1e-6
        self._last = time_s, position_m
        near_m, likely_m, seen = picture.near_m, picture.likely_m, self._seen(picture, world_from_camera)
        fusion.forget(self.grid, near_m, likely_m, *seen)
        fusion.mark_surfaces(self.grid, likely_m, _on_a_surface(picture), *seen, 1)
        # Until the vehicle has moved enough to measure, what it cannot see to be free says nothing of what is there.
        doubted_m = likely_m * (picture.measured_to_m > _DOUBTS_FROM_M)
        fusion.mark_space(self.grid, measured_free_m(picture), doubted_m, *seen)

    def add_doubts(self, picture: RangePicture, world_from_camera: Array, within_m: float) -> None:
        """Count as solid whatever may be that near. A surface without texture never shows in any other way."""
        self.age += 1e-6
        seen = self._seen(picture, world_from_camera)
        fusion.mark_surfaces(self.grid, picture.near_m, picture.near_m < within_m, *seen, SOLID)

    def forget_rough(self) -> None:
        """Keep only what was seen often, and surely."""
        fusion.forget_rough(self.grid)

    def solid_m(self) -> Array:
        """Every occupied point (n, 3)."""
        points = self.grid.points[: self.grid.count[0]]
        return np.asarray(points[points[:, EVIDENCE] >= SOLID, :3])

    def around_m(self, position_m: Array, within_m: float, exact: bool) -> Array:
        """Occupied points (n, 3) that are fresh. The `exact` ones were also seen from close by."""
        return fusion.points_around(
            self.grid, position_m, within_m, self.age - FRESH_FOR, _EXACT_WITHIN_M if exact else math.inf
        )

    def _seen(self, picture: RangePicture, world_from_camera: Array) -> tuple[Array, fusion.Lens, float]:
        cells = picture.lens.cells
        return world_from_camera @ OPTICAL_POSE, (cells.fx, cells.fy, cells.cx, cells.cy), self.age


def measured_free_m(picture: RangePicture) -> Array:
    """How far each cell is free by measurement. Before a bare wall, even the near depth is a guess."""
    spread = picture.likely_m / picture.near_m
    return np.asarray(picture.near_m * np.minimum(spread**-0.15, np.maximum(_MEASURED / spread, 0.55) ** 1.5))


def _on_a_surface(picture: RangePicture) -> Array:
    """The cells that are sure, but for those that only bridge the step from a near thing to a far one."""
    likely_m, around = picture.likely_m, np.ones((3, 3), np.uint8)
    nearest_m, farthest_m = cv2.erode(likely_m, around), cv2.dilate(likely_m, around)
    bridging = (farthest_m > _EDGE_STEP * nearest_m) & (likely_m > 1.05 * nearest_m)
    return np.asarray((likely_m < fusion.SURE * picture.near_m) & ~bridging)
