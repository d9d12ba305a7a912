"""One warp from the user's lens, mount and tilt to the level camera that a model was trained for."""

import math

import cv2
import numpy as np

from motion_primitives.view import NEAREST_SEEN_M, View
from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, ORIGIN

SEEN_ALPHA = 192  # a warped pixel counts as seen when the real camera covers three quarters of it
_WIDEST_TAN = math.tan(math.radians(68))  # a wider lens adds nothing to a level 90 degree view
_MOST_SKIPPED = 6.0  # past this ratio the linear step would leave out so many pixels that noise costs accuracy


class Warp:
    """Its output is RGBA, and alpha tells how much of each pixel the real camera saw."""

    def __init__(self, source: Camera, target: Camera) -> None:
        self._target = target
        # Two samples a pixel each way, as in training, unless the source has no detail to give.
        self._samples = 2 if source.fx > 1.25 * target.fx else 1
        fine = target.resized(self._samples * target.width, self._samples * target.height)
        self._fine_size, self._ray_of_fine = (fine.width, fine.height), np.linalg.inv(fine.matrix)
        self._halved_sizes: list[tuple[int, int]] = []
        while source.fx > _MOST_SKIPPED * fine.fx and min(source.width, source.height) >= 4:
            source = source.resized(source.width // 2, source.height // 2)
            self._halved_sizes.append((source.width, source.height))
        self._shrunk_size: tuple[int, int] | None = None
        if source.fx > 1.5 * fine.fx:
            self._shrunk_size = (
                max(round(source.width * fine.fx / source.fx), 2),
                max(round(source.height * fine.fy / source.fy), 2),
            )
            source = source.resized(*self._shrunk_size)
        self._undistortion: tuple[Array, Array] | None = None
        if source.distortion:
            side = 2 * round(fine.fx * _WIDEST_TAN)
            pinhole = Camera(side, side, fine.fx, fine.fx, (side - 1) / 2, (side - 1) / 2)
            self._undistortion = cv2.convertMaps(source.pixels_seen_by(pinhole), None, cv2.CV_16SC2)  # type: ignore[call-overload]
            source = pinhole
        self._pixel_of_ray = source.matrix

    def __call__(self, image_rgb: Array, level_from_camera: Array) -> Array:
        for size in self._halved_sizes:
            image_rgb = cv2.resize(image_rgb, size, interpolation=cv2.INTER_LINEAR)
        if self._shrunk_size:
            # A linear step and then an exact halving: far cheaper than averaging over any other ratio.
            width, height = self._shrunk_size
            image_rgb = cv2.resize(image_rgb, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
            image_rgb = cv2.resize(image_rgb, self._shrunk_size, interpolation=cv2.INTER_AREA)
        image = cv2.cvtColor(image_rgb, cv2.COLOR_RGB2RGBA)
        if self._undistortion:
            image = cv2.remap(image, *self._undistortion, cv2.INTER_LINEAR)
        source_from_target = CAMERA_FROM_OPTICAL.T @ level_from_camera.T @ CAMERA_FROM_OPTICAL
        homography = self._pixel_of_ray @ source_from_target @ self._ray_of_fine
        image = cv2.warpPerspective(image, homography, self._fine_size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        if self._samples > 1:
            image = cv2.resize(image, (self._target.width, self._target.height), interpolation=cv2.INTER_AREA)
        if source_from_target[2, 2] < 0.8:
            # A homography also maps what lies behind the real camera, which a view turned this far can reach.
            image[self._target.rays() @ source_from_target[2] <= 0] = 0
        return image


def view_of(warped: Array, target: Camera, camera_position_m: Array = ORIGIN) -> View:
    """The wedge of the flight plane that a warped image shows."""
    # The plane lies on the horizon, and sinks below it close by if the camera is mounted high.
    rows = sorted((target.cy, target.cy + target.fy * camera_position_m[2] / NEAREST_SEEN_M))
    seen = warped[max(math.floor(rows[0]), 0) : math.ceil(rows[1]) + 1, :, 3].min(0) >= SEEN_ALPHA
    columns = np.flatnonzero(seen)
    if not len(columns):
        return View(0.0, 0.0)
    if len(columns) <= columns[-1] - columns[0]:  # a pincushion edge cuts the horizon in pieces
        columns = max(np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1), key=len)
    right, left = (math.atan2(target.cx - edge, target.fx) for edge in (columns[-1] + 0.5, columns[0] - 0.5))
    return View(right, left, *camera_position_m[:2].tolist())
