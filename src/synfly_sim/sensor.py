"""What a real camera does to the light: exposure, vignetting, blur, a tone curve and noise."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from synfly_core import Array
from synfly_io.augmentation import grained

_REFERENCE_WIDTH = 128  # blur and noise are stated at this width, so that resolution does not change the look


@dataclass(frozen=True)
class Sensor:
    brightness: float  # the mean that automatic exposure aims for, of 1
    vignette: float
    blur_px: tuple[float, float]
    gamma: float
    noise: float  # grey levels

    def capture(self, light: Array, rng: np.random.Generator) -> Array:
        """Turn float light (height, width, 3) into an RGB image."""
        height, width = light.shape[:2]
        scale = width / _REFERENCE_WIDTH
        light = cv2.addWeighted(light, 1.0, light * _radius_squared(height, width), -self.vignette, 0.0)
        image = cv2.convertScaleAbs(light, alpha=255 * self.brightness / max(sum(cv2.mean(light)) / 3, 0.02))
        if min(self.blur_px) > 0:
            image = cv2.GaussianBlur(image, (0, 0), self.blur_px[0] * scale, sigmaY=self.blur_px[1] * scale)
        image = cv2.LUT(image, (255 * np.linspace(0, 1, 256) ** self.gamma).astype(np.uint8))
        return grained(image, self.noise * scale, rng)


def random_sensor(rng: np.random.Generator) -> Sensor:
    blur = (rng.random() < 0.5) * rng.uniform(0.3, 1.0)
    return Sensor(
        brightness=rng.uniform(0.22, 0.6),
        vignette=max(rng.uniform(-0.4, 0.5), 0.0),
        blur_px=(blur * rng.choice([1, 1, 1.8]), blur),
        gamma=float(np.exp(rng.uniform(-0.35, 0.3))),
        noise=10 * rng.random() ** 2,
    )


@lru_cache(maxsize=4)
def _radius_squared(height: int, width: int) -> Array:
    squares = (np.linspace(-1, 1, height)[:, None] ** 2 + np.linspace(-1, 1, width) ** 2) / 2
    return np.repeat(squares[..., None], 3, -1).astype(np.float32)
