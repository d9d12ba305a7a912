"""The light on a pasted drone, and what a camera then adds to the whole picture. Patches are float RGBA."""

import cv2
import numpy as np

from synfly_core import Array
from synfly_io.augmentation import grained

_GREY_SHARE, _LAMP_SHARE = 0.3, 0.1


def under_a_lamp(patch: Array, nearness: float) -> Array:
    """The paper's inverse-square law: a drone is as bright as the square of its size, here over the middle size."""
    return np.dstack([np.minimum(patch[..., :3] * nearness**2, 255 * patch[..., 3:]), patch[..., 3:]])


def in_the_scene(patch: Array, window: Array, size_px: float, nearness: float, rng: np.random.Generator) -> Array:
    """Mostly in the light and the haze of what lies around it, and sometimes by the paper's law."""
    around, colour, alpha = np.array(cv2.mean(window)[:3], np.float32), patch[..., :3], patch[..., 3:]
    lamp = rng.random() < _LAMP_SHARE
    exposure = np.clip(nearness**2, 0.3, 3) if lamp else ((around.mean() + 15) / 125) ** rng.uniform(0, 0.8)
    gain = exposure * np.exp(rng.normal(0.15, 0.35)) * ((around + 30) / (around.mean() + 30)) ** rng.uniform(0, 0.6)
    haze = max(rng.uniform(-0.25, 0.2), 0) + rng.uniform(0, 3) / size_px
    if rng.random() < 0.6:  # dust, stickers and wires, which a mesh lacks
        cells = rng.standard_normal(rng.integers(6, 28, 2), np.float32)
        marks = cv2.resize(cells, patch.shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None] * rng.uniform(0.1, 0.8)
        colour = colour * (1 + 0.25 * marks).clip(0) + alpha * rng.uniform(0, 30) * np.exp(marks)
    lit = patch.copy()
    lit[..., :3] = np.minimum(colour * gain, 255 * alpha) * (1 - haze) + haze * around * alpha
    if rng.random() < 0.25 and len(solid := np.argwhere(patch[..., 3] > 0.8)):
        for y, x in solid[rng.integers(len(solid), size=rng.integers(1, 4))].tolist():  # lamps and glints
            cv2.circle(lit, (x, y), int(size_px * rng.uniform(0, 0.05)), (255, *rng.choice([255.0, 255, 60], 2), 1))
    return lit


def captured(picture: Array, rng: np.random.Generator) -> Array:
    """What a camera adds to drone and background alike."""
    chance = rng.random()
    if chance < 0.25:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 0.9))
    elif chance < 0.35:
        picture = cv2.blur(picture, (int(rng.choice([3, 5])), 1))
    elif chance < 0.6:
        amount = rng.uniform(0.3, 2.0)
        picture = cv2.addWeighted(
            picture, 1 + amount, cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.7, 1.4)), -amount, 0
        )
    if rng.random() < 0.5:
        levels = np.linspace(0, 1, 256) ** np.exp(rng.normal(0.1, 0.25)) * rng.uniform(0.55, 1.15)
        picture = cv2.LUT(picture, (255 * levels.clip(0, 1)).astype(np.uint8))
    if rng.random() < 0.6:
        picture = grained(picture, 6 * rng.random() ** 2, rng)
    if rng.random() < _GREY_SHARE:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return picture
