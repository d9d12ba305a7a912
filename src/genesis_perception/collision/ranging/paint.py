"""A bare wall looks like a bare sky once its edges leave the view. So the colour of bare surfaces is remembered."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import OPTICAL_POSE

_BARE_WITHIN, _AROUND = 14, np.ones((5, 5), np.uint8)  # grey levels, over this many cells
_LEVELS = 8  # of each channel
_PLACES = np.array([[_LEVELS**2, _LEVELS, 1]], np.float32)
_SURFACE_M, _SKY_M = 6.0, 18.0
_LEAST_SHARE = 0.04  # of the picture, for a colour to count
_OVER_HORIZON_SINE = 0.03
_KEPT_S, _LONGEST_S = 4.0, 30.0
_KEPT_PER_FRAME_S = 1.0  # the sky can read as a surface for a frame or two, but a wall does for many
_PASSED_M = 0.5
_GUESSED_M = np.array([0.6, 2.0])  # the near and the likely depth of what is only known by its colour


@dataclass(frozen=True)
class _Sighting:
    """The last time that a colour was that of a bare surface."""

    time_s: float
    from_m: Array
    depth_m: float
    frames: int

    def holds(self, time_s: float, position_m: Array) -> bool:
        """A vehicle that has not yet flown as far as the surface may still be facing it."""
        lingers = math.dist(position_m, self.from_m) < self.depth_m + _PASSED_M
        return abs(time_s - self.time_s) < max(_KEPT_S, lingers * min(_KEPT_PER_FRAME_S * self.frames, _LONGEST_S))


class Paint:
    def __init__(self, cells: Camera) -> None:
        self._size, self._rays = (cells.width, cells.height), cells.rays()
        self._least_cells = _LEAST_SHARE * cells.width * cells.height
        self._walls: dict[int, _Sighting] = {}  # by colour

    def recognised(
        self, time_s: float, image_rgb: Array, world_from_camera: Array, depths_m: Array, measured: bool
    ) -> Array:
        """The depths (3, rows, columns), with what seems to be sky, and has a wall's colour, brought near."""
        cells_rgb = cv2.resize(image_rgb, self._size, interpolation=cv2.INTER_AREA)
        grey = cv2.blur(cv2.cvtColor(cells_rgb, cv2.COLOR_RGB2GRAY), (2, 2))
        overhead = self._rays @ (world_from_camera @ OPTICAL_POSE)[2, :3].astype(np.float32) > _OVER_HORIZON_SINE
        bare = overhead & (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _AROUND) < _BARE_WITHIN)
        if np.count_nonzero(bare) < self._least_cells:
            return depths_m
        colours = cv2.transform(cells_rgb // (256 // _LEVELS) * np.float32(1), _PLACES).astype(np.intp)
        near, far = bare & (depths_m[1] < _SURFACE_M), bare & (depths_m[1] > _SKY_M)
        position_m = world_from_camera[:3, 3].copy()
        self._walls = {colour: seen for colour, seen in self._walls.items() if seen.holds(time_s, position_m)}
        if measured:
            surface, sky = (np.bincount(colours[cells], minlength=_LEVELS**3) for cells in (near, far))
            for colour in np.flatnonzero((surface > self._least_cells) & (surface > sky)).tolist():
                frames = 1 + (self._walls[colour].frames if colour in self._walls else 0)
                depth_m = float(depths_m[1, near & (colours == colour)].mean())
                self._walls[colour] = _Sighting(time_s, position_m, depth_m, frames)
        is_wall = np.zeros(_LEVELS**3, bool)
        is_wall[list(self._walls)] = True
        painted = far & is_wall[colours]
        if np.count_nonzero(painted) > self._least_cells:
            depths_m[:2, painted] = _GUESSED_M[:, None]
        return depths_m
