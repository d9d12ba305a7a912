"""Random changes to a frame that keep its labels true, so that a second pass over it is another picture."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from synfly_core import Array
from synfly_io.dataset import BOX, IGNORED, Frame

_ON_AN_OBJECT = 0.65  # the share of crops that are made to hold one


@dataclass(frozen=True)
class Crop:
    """A window on a frame, zoomed and perhaps mirrored."""

    crop_from_frame: Array  # (2, 3), at the edges of pixels
    size: tuple[int, int]

    @classmethod
    def random(cls, rng: np.random.Generator, frame: Frame, size: tuple[int, int], scale: float = 1.0) -> "Crop":
        whole = np.array(frame.image.shape[1::-1])
        least = max(scale * 0.8, (size / whole).max())  # nothing outside the frame is shown
        zoom = least * (max(scale * 1.25 / least, 1.25)) ** max(rng.uniform(-0.2, 1), 0)
        corner = rng.random(2) * (zoom * whole - size)
        if len(frame.objects) and rng.random() < _ON_AN_OBJECT:
            middle = frame.objects[rng.integers(len(frame.objects)), BOX].reshape(2, 2).mean(0)
            corner = (zoom * middle - rng.uniform(0.15, 0.85, 2) * size).clip(0, zoom * whole - size)
        matrix = np.array([[zoom, 0, -corner[0]], [0, zoom, -corner[1]]])
        if rng.random() < 0.5:
            matrix[0] = (0, 0, size[0]) - matrix[0]
        return cls(matrix, size)

    def image(self, image: Array) -> Array:
        return cv2.warpAffine(image, self._by_centres, self.size, borderMode=cv2.BORDER_REPLICATE)

    def classes(self, classes: Array) -> Array:
        return cv2.warpAffine(classes, self._by_centres, self.size, flags=cv2.INTER_NEAREST, borderValue=IGNORED)

    def boxes(self, boxes_xyxy: Array) -> Array:
        corners = boxes_xyxy.reshape(-1, 2, 2) @ self.crop_from_frame[:, :2].T + self.crop_from_frame[:, 2]
        return np.asarray(np.sort(corners, 1).reshape(-1, 4))

    @property
    def _by_centres(self) -> Array:
        matrix = self.crop_from_frame.copy()
        matrix[:, 2] += (matrix[:, :2].sum(1) - 1) / 2
        return matrix


def relit(image: Array, rng: np.random.Generator) -> Array:
    """Another exposure, white balance, saturation and sharpness."""
    saturation, gains = rng.uniform(0.6, 1.3), np.exp(rng.normal(0, 0.05, (3, 1)) + rng.normal(0, 0.2))
    mixing = gains * (saturation * np.eye(3) + (1 - saturation) / 3)
    image = cv2.transform(image, np.hstack([mixing, np.full((3, 1), rng.normal(0, 8))]))
    return cv2.GaussianBlur(image, (3, 3), rng.uniform(0.3, 0.8)) if rng.random() < 0.3 else image


def grained(image: Array, grey_levels: float, rng: np.random.Generator) -> Array:
    """With a sensor's noise of that deviation."""
    grain = _grain(image.size)[rng.integers(image.size) :][: image.size].reshape(image.shape)
    return cv2.addWeighted(image, 1.0, grain, grey_levels / 32, -4 * grey_levels)


@lru_cache(maxsize=4)
def _grain(size: int) -> Array:
    """Noise of mean 128 and deviation 32. A frame takes a slice, which is far cheaper than drawing anew."""
    return np.random.default_rng(0).normal(128.5, 32, 2 * size).clip(0, 255).astype(np.uint8)
