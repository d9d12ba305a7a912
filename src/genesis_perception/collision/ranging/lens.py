"""Brings any camera's frames to the small pinhole that range is measured in."""

import math
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from synfly_core import Array, Camera

_PIXELS = 128 * 96
_STEP_PX = 16  # the network halves a frame four times
_WIDEST_TAN = math.tan(math.radians(55))  # past this, a pinhole spends its pixels on the edges
_MOST_SKIPPED = 6  # past this ratio, a linear step leaves out so many pixels that fine texture turns to noise


class Lens:
    """`frames` is the pinhole that frames are matched in, and `cells` the same view at the range picture's size."""

    def __init__(self, source: Camera) -> None:
        self.source, self._undistortion = source, None
        whole_view = _stepped(replace(source, distortion=(), fisheye=False))
        wide = max(source.width / source.fx, source.height / source.fy) / 2 > _WIDEST_TAN + 1e-6
        self.frames = _inner_pinhole(source, whole_view) if source.distortion or wide else whole_view
        self.cells = self.frames.resized(self.frames.width // 2, self.frames.height // 2)
        self._shrunk = self.frames
        if source.distortion or wide:
            self._shrunk = source.at_width(min(round(1.5 * source.width * self.frames.fx / source.fx), source.width))
            self._undistortion = self._shrunk.pixels_seen_by(self.frames)

    @property
    def useful_width(self) -> int:
        """A frame that is decoded at this width loses nothing."""
        return 2 * self._shrunk.width

    def picture(self, image_rgb: Array) -> Array:
        """The image as `frames` sees it."""
        width, height = self._shrunk.width, self._shrunk.height
        while image_rgb.shape[1] > _MOST_SKIPPED * width:
            image_rgb = cv2.resize(image_rgb, (image_rgb.shape[1] // 2, max(image_rgb.shape[0] // 2, 1)))
        if image_rgb.shape[1] > 2 * width:
            # A linear step and then an exact halving: far cheaper than averaging over any other ratio.
            image_rgb = cv2.resize(image_rgb, (2 * width, 2 * height))
        image_rgb = cv2.resize(image_rgb, (width, height), interpolation=cv2.INTER_AREA)
        if self._undistortion is None:
            return image_rgb
        return cv2.remap(image_rgb, self._undistortion, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def readings(self, depth_m: Array) -> Array:
        """A depth image of the source's view, at any resolution, as the nearest reading in each cell; 0 for none."""
        camera = self.source.resized(*depth_m.shape[::-1])
        nearest_m: Array = np.where(depth_m > 0, depth_m, np.inf).astype(np.float32)
        side = math.ceil(camera.fx / self.cells.fx - 1e-6)
        nearest_m = cv2.erode(nearest_m, np.ones((side, side), np.uint8))
        # The minimum over an even side belongs half a pixel before the pixel that holds it.
        where = _pixels_seen_by(camera, self.cells) + 0.5 * (side % 2 == 0)
        nearest_m = cv2.remap(nearest_m, where, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        return np.where(np.isfinite(nearest_m), nearest_m, np.float32(0))

    def in_source(self, by_cell: Array, width: int, height: int) -> Array:
        """A picture of the cells, in the source's view at this size. It is 0 where that sees more than the cells."""
        where = _cells_seen_by(self.source.resized(width, height), self.cells)
        return cv2.remap(by_cell, where, None, cv2.INTER_NEAREST)


lens_for = lru_cache(maxsize=32)(Lens)
_pixels_seen_by = lru_cache(maxsize=8)(Camera.pixels_seen_by)


@lru_cache(maxsize=4)
def _cells_seen_by(camera: Camera, cells: Camera) -> Array:
    rays = camera.rays().reshape(-1, 3)
    return cells.project(rays).reshape(camera.height, camera.width, 2).astype(np.float32)


def _stepped(pinhole: Camera) -> Camera:
    """The same view on about `_PIXELS` pixels."""
    aspect = min(max((pinhole.width / pinhole.fx) / (pinhole.height / pinhole.fy), 0.2), 5.0)
    height = _STEP_PX * round(math.sqrt(_PIXELS / aspect) / _STEP_PX)
    return pinhole.resized(_STEP_PX * round(height * aspect / _STEP_PX), height)


def _inner_pinhole(source: Camera, shape: Camera) -> Camera:
    """The widest pinhole of that shape whose every pixel the source sees."""
    zoom = max(shape.width / shape.fx, shape.height / shape.fy) / 2 / _WIDEST_TAN
    for _ in range(100):
        pinhole = replace(shape, fx=shape.fx * zoom, fy=shape.fy * zoom)
        pixels = source.pixels_seen_by(pinhole.resized(shape.width // 4, shape.height // 4))
        if pixels.min() >= 0 and (pixels < (source.width, source.height)).all():
            break
        zoom *= 1.02
    return pinhole
