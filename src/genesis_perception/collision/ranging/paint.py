"""A bare wall looks like a bare sky once its edges leave the view. So the colour of bare surfaces is remembered."""

import cv2
import numpy as np

from synfly_core import Array

_BARE_WITHIN, _AROUND = 14, np.ones((5, 5), np.uint8)  # grey levels, over this many cells
_LEVELS = 8  # of each channel
_PLACES = np.array([[_LEVELS**2, _LEVELS, 1]], np.float32)
_SURFACE_M, _SKY_M = 6.0, 18.0
_LEAST_SHARE = 0.06  # of the picture, for a colour to be noted
_KEPT_S = 4.0
_GUESSED_M = np.array([0.6, 2.0])  # the near and the likely depth of what is only known by its colour


class Paint:
    def __init__(self) -> None:
        self._surface_s = np.full(_LEVELS**3, -np.inf)  # when each colour was last that of a bare surface

    def recognised(self, time_s: float, image_rgb: Array, depths_m: Array, measured: bool) -> Array:
        """The depths (3, rows, columns), with what is bare, far and of a wall's colour brought near."""
        cells_rgb = cv2.resize(image_rgb, depths_m.shape[:0:-1], interpolation=cv2.INTER_AREA)
        grey = cv2.blur(cv2.cvtColor(cells_rgb, cv2.COLOR_RGB2GRAY), (2, 2))
        bare = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _AROUND) < _BARE_WITHIN
        if np.count_nonzero(bare) < _LEAST_SHARE * bare.size:
            return depths_m
        colours = cv2.transform(cells_rgb // (256 // _LEVELS) * np.float32(1), _PLACES).astype(np.intp)
        far = depths_m[1] > _SKY_M
        if measured:
            surface, sky = (
                np.bincount(colours[bare & cells], minlength=_LEVELS**3) for cells in (depths_m[1] < _SURFACE_M, far)
            )
            self._surface_s[(surface > _LEAST_SHARE * bare.size) & (surface > sky)] = time_s
        painted = bare & far & (np.abs(time_s - self._surface_s) < _KEPT_S)[colours]
        depths_m[:2, painted] = _GUESSED_M[:, None]
        return depths_m
