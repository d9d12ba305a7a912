"""Paints Gazebo's textures: bark, grass, concrete and the like. They share nothing with the built-in renderer's."""

from collections.abc import Callable

import cv2
import numpy as np

from synfly_core import Array

SIZE = 256
Rng = np.random.Generator
Colour = tuple[float, float, float]


def _mottle(rng: Rng, columns: int, rows: int) -> Array:
    """Smooth tiling variation of about -1 to 1, in four octaves."""
    total = np.zeros((SIZE, SIZE), np.float32)
    for octave in range(4):
        knots = np.tile(rng.uniform(-1, 1, (rows << octave, columns << octave)).astype(np.float32), (3, 3))
        total += (
            cv2.resize(knots, (3 * SIZE, 3 * SIZE), interpolation=cv2.INTER_CUBIC)[SIZE:-SIZE, SIZE:-SIZE] * 0.6**octave
        )
    return total[..., None]


def _coat(rng: Rng, colours: list[Colour], roughness: float, columns: int = 4, rows: int = 4) -> Array:
    colour = np.array(colours[rng.integers(len(colours))]) * rng.uniform(0.85, 1.15)
    return np.asarray(colour * (1 + roughness * _mottle(rng, columns, rows)))


def _strew(rng: Rng, image: Array, colours: list[Colour], count: int, length: int, thickness: int) -> Array:
    """Short strokes: blades, leaves or cracks."""
    for _ in range(count):
        start, colour = (
            rng.integers(SIZE, size=2),
            np.array(colours[rng.integers(len(colours))]) * rng.uniform(0.6, 1.3),
        )
        cv2.line(
            image, start.tolist(), (start + rng.integers(-length, length + 1, 2)).tolist(), colour.tolist(), thickness
        )
    return image


def _bark(rng: Rng) -> Array:
    image = _coat(rng, [(105, 80, 58), (120, 108, 92), (78, 62, 50), (185, 180, 165)], 0.2, 6, 2)
    return np.asarray(image * np.clip(0.45 + 2.5 * np.abs(_mottle(rng, 12, 2)), 0, 1))


def _leaves(rng: Rng) -> Array:
    return _strew(rng, _coat(rng, [(35, 60, 28)], 0.4), [(70, 115, 45), (50, 90, 40), (110, 135, 55)], 1500, 3, 3)


def _earth(rng: Rng) -> Array:
    if rng.random() < 0.5:
        return _strew(
            rng, _coat(rng, [(88, 118, 55), (120, 125, 65)], 0.2), [(95, 135, 60), (135, 140, 75)], 2500, 3, 1
        )
    return _strew(
        rng, _coat(rng, [(105, 85, 62), (82, 72, 55)], 0.25), [(150, 105, 50), (95, 105, 55), (70, 52, 38)], 1200, 2, 2
    )


def _concrete(rng: Rng) -> Array:
    image = _strew(
        rng, _coat(rng, [(150, 148, 142), (185, 182, 172), (120, 122, 125)], 0.08), [(105, 105, 102)], 14, 18, 1
    )
    image[:2] *= 0.7  # a joint
    return image


def _tarp(rng: Rng) -> Array:
    return _coat(rng, [(40, 85, 170), (55, 105, 75), (175, 178, 182), (200, 110, 40)], 0.16, 7, 1)


def _cardboard(rng: Rng) -> Array:
    image = _coat(rng, [(180, 140, 92), (160, 120, 80), (55, 55, 60)], 0.05)
    image[::64], image[:, 40:48], image[80:96, 130:156] = image[::64] * 0.5, image[:, 40:48] * 1.2, (230, 228, 220)
    return image


def _facade(rng: Rng) -> Array:
    image = _coat(rng, [(150, 85, 65), (200, 188, 160), (165, 165, 168)], 0.08, 16, 32)
    image[::8] *= 0.85
    image[70:180, 70:186], image[76:174, 76:180] = (
        (215, 215, 210),
        _coat(rng, [(55, 70, 88)], 0.3, 2, 2)[76:174, 76:180],
    )
    return image


def _paint(rng: Rng) -> Array:
    return _coat(rng, [(125, 130, 138), (205, 200, 185), (70, 80, 75), (140, 60, 50)], 0.05)


# By class: the painter, and the metres that one tile covers. Any other class is painted plain.
_SURFACES: dict[str, tuple[Callable[[Rng], Array], float]] = {
    **dict.fromkeys(("trunk", "tree", "branch", "bench"), (_bark, 1.5)),
    **dict.fromkeys(("floor", "pillar", "wall", "ceiling"), (_concrete, 3.0)),
    "ground": (_earth, 4.0),
    "foliage": (_leaves, 2.5),
    "tarp": (_tarp, 3.0),
    "box": (_cardboard, 2.0),
    "building": (_facade, 3.5),
}


def surface(class_name: str, rng: Rng) -> tuple[Array, float]:
    """An RGB tile for a class, and its size in metres."""
    painter, tile_m = _SURFACES.get(class_name, (_paint, 2.0))
    return painter(rng).clip(0, 255).astype(np.uint8), tile_m
