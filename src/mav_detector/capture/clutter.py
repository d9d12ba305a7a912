"""What a picture gets beside drones, drawn without any cut-out: scraps, lines, specks and skies."""

import cv2
import numpy as np

from synfly_core import Array

_SIDE_PX = 96


def scrap(picture: Array, rng: np.random.Generator) -> Array:
    """A piece of a picture in a random outline, as `sprite` gives a cut-out."""
    side = max(int(rng.uniform(0.1, 0.6) * min(picture.shape[:2])), 1)
    top, left = (rng.integers(have - side + 1) for have in picture.shape[:2])
    rgba = cv2.cvtColor(cv2.resize(picture[top : top + side, left : left + side], (_SIDE_PX,) * 2), cv2.COLOR_RGB2RGBA)
    alpha, points = (
        np.zeros((_SIDE_PX,) * 2, np.uint8),
        (_SIDE_PX * (0.5 + rng.uniform(-0.5, 0.5, (rng.integers(3, 9), 2)) * (1, rng.uniform(0.3, 1)))).astype(
            np.int32
        ),
    )
    kind = rng.random()
    if kind < 0.4:
        cv2.fillPoly(alpha, [points], (255,), cv2.LINE_AA)
    elif kind < 0.7:
        cv2.polylines(alpha, [points], False, (255,), int(rng.integers(2, 9)), cv2.LINE_AA)
    else:  # the picture's own dark or bright shapes
        grey = cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY)
        cv2.fillConvexPoly(alpha, cv2.convexHull(points), (255,), cv2.LINE_AA)
        alpha *= (grey <= np.median(grey)) if rng.random() < 0.6 else (grey >= np.median(grey))
    rgba[..., 3] = alpha
    return cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA)


def draw_lines(picture: Array, rng: np.random.Generator) -> None:
    """Wires, poles or a bare tree: what thin things there are against a sky."""
    height, width, _ = picture.shape
    colour = [rng.uniform(10, 90) if rng.random() < 0.75 else rng.uniform(150, 255)] * 3
    growing = [
        (rng.random(2) * (width, height), -np.pi / 2 + rng.normal(0, 0.8), rng.uniform(10, 60), rng.uniform(1, 4))
    ]
    forks = int(rng.choice([1, 2, 3, 8, 60]))
    for _ in range(forks):
        start, angle, length, thickness = growing.pop(0)
        end = start + length * (8 if forks == 1 else 1) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(
            picture, start.astype(int).tolist(), end.astype(int).tolist(), colour, max(int(thickness), 1), cv2.LINE_AA
        )
        if forks in (2, 3) and rng.random() < 0.5:  # a lamp, a castor or a bud: a blob that is held up is no drone
            cv2.ellipse(
                picture,
                end.astype(int).tolist(),
                rng.integers((2, 1), (9, 5)).tolist(),
                rng.normal(0, 20),
                0,
                360,
                colour,
                -1,
                cv2.LINE_AA,
            )
        growing += [
            (end, angle + rng.normal(0, 0.6), length * rng.uniform(0.5, 0.85), 0.65 * thickness) for _ in range(2)
        ]


def draw_specks(picture: Array, longest_px: int, rng: np.random.Generator) -> None:
    """Marks on a floor or a wall, far lamps, and insects."""
    for place in (rng.random((rng.integers(1, 10), 2)) * picture.shape[1::-1]).astype(int).tolist():
        colour = (picture[place[1], place[0]] * np.exp(rng.normal(0, 0.5)) + rng.uniform(-10, 30)).tolist()
        cv2.ellipse(
            picture,
            place,
            rng.integers(0, (longest_px // 2, longest_px // 5 + 1)).tolist(),
            rng.normal(0, 20),
            0,
            360,
            colour,
            -1,
            cv2.LINE_AA,
        )


def with_sky(picture: Array, rng: np.random.Generator) -> Array:
    """Clear or clouded sky, down to a ragged horizon or over all of it."""
    height, width, _ = picture.shape

    def mottle(finest: int, rows: int = height) -> Array:
        octaves = (
            rng.standard_normal((2 * cells, cells + 1), np.float32) / cells**0.8 for cells in 2 ** np.arange(1, finest)
        )
        return np.array([cv2.resize(knots, (width, rows), interpolation=cv2.INTER_CUBIC) for knots in octaves]).sum(0)

    blue = rng.uniform(150, 250) * (1 - rng.uniform(0, 0.75) * np.array([1, rng.uniform(0.4, 0.7), 0]))
    paleness = np.linspace(0, rng.uniform(0, 0.5), height)[:, None] + (
        rng.uniform(0, 1.2) * mottle(6) - rng.uniform(0, 1.2)
    ).clip(0)
    sky = cv2.convertScaleAbs(
        np.float32(blue) + paleness.clip(0, 1).astype(np.float32)[..., None] * np.float32(rng.uniform(140, 255) - blue)
    )
    horizon = height * (rng.uniform(0.55, 1.5) + rng.uniform(0, 0.1) * mottle(8, 1))
    return np.where((np.arange(height)[:, None] < horizon)[..., None], sky, picture)
