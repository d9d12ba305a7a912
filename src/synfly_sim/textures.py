"""Tiling procedural patterns, in families. Some families are kept out of training, to test on."""

from collections.abc import Callable, Iterable
from functools import cache

import cv2
import numpy as np

from synfly_core import Array

SIZE = 128
LEVELS = 8
VARIANTS = 24
_V, _U = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE

Rng = np.random.Generator


def _noise(rng: Rng, slope: float, stretch: float = 1.0) -> Array:
    """Three channels of noise whose amplitude falls with frequency by `slope`."""
    frequency = np.hypot(stretch * np.fft.fftfreq(SIZE)[:, None], np.fft.rfftfreq(SIZE))
    frequency[0, 0] = np.inf
    spectrum = rng.normal(size=(3, *frequency.shape, 2)).view(complex)[..., 0] / frequency**slope
    field = np.fft.irfft2(spectrum).transpose(1, 2, 0)
    return np.asarray(field / field.std((0, 1)))


def _painted(rng: Rng, regions: Array) -> Array:
    """A colour of its own for each whole number in `regions`."""
    return np.asarray(rng.normal(size=(251, 3))[regions.astype(int) % 251])


def _clouds(rng: Rng) -> Array:
    return _noise(rng, rng.uniform(0.6, 1.8))


def _streaks(rng: Rng) -> Array:
    return _noise(rng, rng.uniform(0.7, 1.5), rng.uniform(3, 14))


def _blotches(rng: Rng) -> Array:
    return np.asarray(np.tanh(6 * (_noise(rng, rng.uniform(1.0, 2.2)) - rng.uniform(0, 1.4))))


def _stripes(rng: Rng) -> Array:
    phase = _U * rng.integers(2, 12)
    colours = _painted(rng, phase * rng.integers(2))
    line = phase % 1 < rng.uniform(0.04, 0.5)
    return np.asarray(colours + 3 * line[..., None] * rng.normal(size=3))


def _tiles(rng: Rng) -> Array:
    u, v = _U * 2 * rng.integers(1, 6), _V * 2 * rng.integers(1, 6)
    return _painted(rng, (u // 1 + v // 1) % 2 if rng.random() < 0.4 else u // 1 + 13 * (v // 1))


def _bricks(rng: Rng) -> Array:
    columns, v = rng.integers(2, 8), _V * 2 * rng.integers(1, 9)
    u = (_U * columns + rng.choice([0, 0.5]) * (v // 1)) % columns
    joint = (u % 1 < rng.uniform(0.03, 0.4)) | (v % 1 < rng.uniform(0.06, 0.4))
    return np.asarray(
        rng.uniform(0, 0.5) * _painted(rng, u // 1 + 11 * (v // 1)) + 2 * joint[..., None] * rng.normal(size=3)
    )


def _litter(rng: Rng) -> Array:
    """Overlapping shapes of every size, which have the statistics of photographs."""
    canvas = np.zeros((2 * SIZE, 2 * SIZE), np.uint8)
    largest, upright = rng.uniform(4, 30), rng.random() < 0.4
    for _ in range(rng.choice([12, 60, 400])):
        x, y = rng.integers(SIZE // 2, SIZE * 3 // 2, 2).tolist()
        a, b = (1 + largest * rng.random(2) ** 2).astype(int).tolist()
        if upright:
            cv2.rectangle(canvas, (x - a, y - b), (x + a, y + b), int(rng.integers(1, 251)), -1)
        else:
            cv2.ellipse(canvas, (x, y), (a, b), rng.uniform(0, 180), 0, 360, int(rng.integers(1, 251)), -1)
    return _painted(rng, canvas.reshape(2, SIZE, 2, SIZE).max((0, 2)))


def _cells(rng: Rng) -> Array:
    seeds = rng.random((rng.integers(10, 50), 2, 1, 1))
    distances = np.hypot((_U - seeds[:, 0] + 0.5) % 1 - 0.5, (_V - seeds[:, 1] + 0.5) % 1 - 0.5)
    nearest, second = np.partition(distances, 1, axis=0)[:2]
    return np.asarray(
        rng.random() * _painted(rng, distances.argmin(0)) - 2 * np.exp(-60 * (second - nearest))[..., None]
    )


def _marble(rng: Rng) -> Array:
    veins = 2 * np.pi * (_U * rng.integers(1, 5) + _V * rng.integers(0, 4))
    return np.asarray(np.sin(veins[..., None] + rng.uniform(1, 4) * _noise(rng, 2.0)))


def _weave(rng: Rng) -> Array:
    turns = 2 * np.pi * rng.integers(2, 9)
    return np.asarray(
        np.tanh(3 * np.sin(turns * (_U + _V)) * np.sin(turns * (_U - _V)))[..., None] * rng.normal(size=3)
    )


FAMILIES: dict[str, Callable[[Rng], Array]] = {
    "clouds": _clouds,
    "streaks": _streaks,
    "blotches": _blotches,
    "stripes": _stripes,
    "tiles": _tiles,
    "bricks": _bricks,
    "litter": _litter,
    "cells": _cells,
    "marble": _marble,
    "weave": _weave,
}
_ATLAS = np.zeros((len(FAMILIES) * VARIANTS, 2 * SIZE, SIZE, 4), np.int8)


def pattern_id(family: str, rng: Rng) -> int:
    return list(FAMILIES).index(family) * VARIANTS + int(rng.integers(VARIANTS))


def atlas(needed: Iterable[int]) -> Array:
    """The patterns, as int8 (patterns, 2 * SIZE, SIZE, 4) with mean 0 and deviation 40.

    The level of `size` texels starts at row `2 * (SIZE - size)`. A pattern is blank until it has been `needed`.
    """
    for index in needed:
        _draw(index)
    return _ATLAS


@cache
def _draw(index: int) -> None:
    rng = np.random.default_rng(index)
    texels = list(FAMILIES.values())[index // VARIANTS](rng)
    texels = (texels - texels.mean((0, 1))) / (texels.std((0, 1)) + 1e-6)
    texels = (40 * texels + rng.uniform(0, 12) * _noise(rng, 0.8)).astype(np.float32)
    for size in SIZE >> np.arange(LEVELS):
        level = cv2.resize(texels, (size, size), interpolation=cv2.INTER_AREA)
        _ATLAS[index, 2 * (SIZE - size) : 2 * SIZE - size, :size, :3] = level.clip(-127, 127)
