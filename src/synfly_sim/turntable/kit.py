"""Builds a mesh from boxes, balls, rods and rings."""

from functools import cache

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from synfly_core import Array
from synfly_core.frames import IDENTITY
from synfly_sim.turntable.mesh import Mesh


@cache
def _unit(shape: str) -> Array:
    """Triangles of a shape that is 1 across each way."""
    makers = {
        "box": lambda: trimesh.creation.box(),
        "ball": lambda: trimesh.creation.icosphere(2, 0.5),
        "drum": lambda: trimesh.creation.cylinder(0.5, 1, 16),
        "ring": lambda: trimesh.creation.annulus(0.47, 0.5, 1, 24),
    }
    if shape == "pebble":  # between a box and a ball
        return np.asarray(np.sign(_unit("ball")) * np.abs(2 * _unit("ball")) ** 0.5 / 2)
    return np.asarray(makers[shape]().triangles)


class Kit:
    def __init__(self) -> None:
        self._triangles: list[Array] = []
        self._colours: list[Array] = []

    def add(
        self, shape: str, middle: ArrayLike, size: ArrayLike, colour: Array, turn: Array = IDENTITY, alpha: float = 1.0
    ) -> None:
        self._triangles.append((_unit(shape) * np.asarray(size)) @ turn.T + np.asarray(middle))
        self._colours.append(np.tile([*colour, alpha], (len(_unit(shape)), 1)))

    def rod(
        self,
        start: ArrayLike,
        end: ArrayLike,
        thickness: float,
        colour: Array,
        shape: str = "drum",
        flatness: float = 1.0,
    ) -> None:
        along = np.subtract(end, start)
        length = float(np.linalg.norm(along))
        side = np.cross((1e-4, 0, 1), along)
        side /= np.linalg.norm(side)
        turn = np.stack([side, np.cross(along / length, side), along / length], 1)
        self.add(shape, np.add(start, end) / 2, (thickness, thickness * flatness, length), colour, turn)

    def mesh(self, width_m: float) -> Mesh:
        triangles = np.concatenate(self._triangles)
        return Mesh(triangles * width_m / np.ptp(triangles, axis=(0, 1))[:2].max(), np.concatenate(self._colours))
