"""The local map and the route around the vehicle, from above and from the side."""

from dataclasses import dataclass

import cv2
import numpy as np

from synfly_core import Array
from synfly_flight import Sight

_WIDTH_PX, _ABOVE_PX, _SIDE_PX, _PX_PER_M = 400, 280, 120, 20.0
_SLICE_M = 0.5  # each view shows what lies this near the vehicle's own height, or its own line
_BACKGROUND, _RULE, _FAINT, _SOLID = (27, 33, 42), (70, 82, 100), (52, 61, 75), (194, 168, 120)
_ROUTE, _VEHICLE = (40, 225, 120), (255, 255, 255)


@dataclass(frozen=True)
class MapView:
    """In the odometry's world."""

    position_m: Array
    yaw_rad: float
    points_m: Array
    route_m: Array

    @classmethod
    def of(cls, sight: Sight) -> "MapView | None":
        if not (sight.state and sight.guidance):
            return None
        return cls(sight.state.position_m, sight.state.yaw_rad, sight.guidance.surroundings_m, sight.guidance.route_m)

    def drawn(self) -> Array:
        """RGB, with the world's x to the right."""
        picture = np.full((_ABOVE_PX + _SIDE_PX, _WIDTH_PX, 3), _BACKGROUND, np.uint8)
        points_m, route_m = self.points_m - self.position_m, self.route_m - self.position_m
        heading_m = 0.8 * np.array([[0, 0, 0], [np.cos(self.yaw_rad), np.sin(self.yaw_rad), 0]])
        for view, up, hidden in ((picture[:_ABOVE_PX], 1, 2), (picture[_ABOVE_PX:], 2, 1)):
            in_slice = np.abs(points_m[:, hidden]) < _SLICE_M
            _dots(view, _pixels(view, points_m[~in_slice], up), _FAINT)
            _dots(view, _pixels(view, points_m[in_slice], up), _SOLID)
            for line_m, colour in ((route_m, _ROUTE), (heading_m, _VEHICLE)):
                cv2.polylines(view, [_pixels(view, line_m, up)], False, colour, 2, cv2.LINE_AA)
            cv2.circle(view, (_WIDTH_PX // 2, len(view) // 2), 4, _VEHICLE, -1, cv2.LINE_AA)
        picture[_ABOVE_PX] = _RULE
        return picture


def _pixels(view: Array, offsets_m: Array, up: int) -> Array:
    middle = np.array(view.shape[1::-1]) / 2
    return np.asarray((middle + offsets_m[:, [0, up]] * (_PX_PER_M, -_PX_PER_M)).astype(np.int32))


def _dots(view: Array, pixels: Array, colour: tuple[int, int, int]) -> None:
    marks = np.zeros(view.shape[:2], np.uint8)
    columns, rows = pixels[((pixels >= 0) & (pixels < view.shape[1::-1])).all(1)].T
    marks[rows, columns] = 1
    view[cv2.dilate(marks, np.ones((3, 3), np.uint8)) > 0] = colour
