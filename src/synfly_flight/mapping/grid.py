"""The cubes of the local map. The grid wraps round, so it moves with the vehicle and nothing is ever copied."""

from typing import NamedTuple

import numpy as np
from numba import njit

from synfly_core import Array

CUBE_M = 0.2
SIDE, LAYERS = 128, 32
CUBES = SIDE * SIDE * LAYERS
MOST_POINTS = 30_000

# A point is a row: where it is, how often it was seen more than seen through, when, and from how far.
X, Y, Z, EVIDENCE, SEEN_AT, SEEN_FROM = range(6)
SOLID = 2  # the evidence from which a point counts

MOST_DOUBT, BARRED = 16, 40  # the second is where the vehicle tried to go, and could not

# How near a cube's centre is to the nearest solid point.
CLEAR, NEARBY, CLOSE, TOUCHING = range(4)
_BITS = 10  # of each of the three counts in `Grid.crowding`

kernel = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
inlined = njit(inline="always", fastmath=True, error_model="numpy")


class Grid(NamedTuple):
    points: Array  # each occupied cube keeps one point at its exact place, since a door leaves less room than a cube
    used: Array  # rows of `points`, in an array so that compiled code can change it
    slots: Array  # each cube's row in `points`, or -1
    free_at: Array  # the map's age when each cube was last seen to be free
    doubt: Array  # up to MOST_DOUBT, by how often a surface seemed to be in each cube, or else BARRED
    crowding: Array  # how many solid points are within each of `radii_m` of each cube
    radii_m: Array  # of NEARBY, CLOSE and TOUCHING


def empty_grid(touching_m: float) -> Grid:
    return Grid(
        np.zeros((MOST_POINTS, 6)),
        np.zeros(1, np.int64),
        np.full(CUBES, -1, np.int32),
        np.full(CUBES, -np.inf, np.float32),
        np.zeros(CUBES, np.int8),
        np.zeros(CUBES, np.int32),
        np.minimum(touching_m + np.array([0.5, 0.2, 0.0]), 1.0 + touching_m / 2),
    )


def clear_rim(grid: Grid, from_cube: Array, to_cube: Array) -> None:
    """The vehicle has moved between these cubes. What it left farthest behind is about to stand for what lies ahead."""
    shape = SIDE, SIDE, LAYERS
    for axis, (first, last) in enumerate(zip(from_cube.tolist(), to_cube.tolist(), strict=True)):
        low, size = min(first, last), shape[axis]
        for number in range(low, min(max(first, last), low + size)):
            slab = (slice(None),) * axis + ((number + size // 2) % size,)
            grid.free_at.reshape(shape)[slab] = -np.inf
            grid.doubt.reshape(shape)[slab] = 0


@inlined
def whole(metres: float) -> int:
    """The number of the cube that holds a coordinate."""
    return int(np.floor(metres * (1 / CUBE_M)))


@inlined
def index_of(i: int, j: int, k: int) -> int:
    return ((i & (SIDE - 1)) * SIDE + (j & (SIDE - 1))) * LAYERS + (k & (LAYERS - 1))


@inlined
def index_at(x: float, y: float, z: float) -> int:
    return index_of(whole(x), whole(y), whole(z))


@inlined
def nearness(crowding: int) -> int:
    """CLEAR to TOUCHING, from a value of `Grid.crowding`."""
    return int(crowding > 0) + int(crowding >> _BITS > 0) + int(crowding >> 2 * _BITS > 0)


@kernel
def stamp(crowding: Array, radii_m: Array, x: float, y: float, z: float, sign: int) -> None:
    """Count a solid point in, or out of, the cubes around it."""
    nearby, close, touching = radii_m[0] ** 2, radii_m[1] ** 2, radii_m[2] ** 2
    reach_m = radii_m[0] - CUBE_M / 2
    for i in range(whole(x - reach_m), whole(x + reach_m) + 1):
        for j in range(whole(y - reach_m), whole(y + reach_m) + 1):
            level = ((i + 0.5) * CUBE_M - x) ** 2 + ((j + 0.5) * CUBE_M - y) ** 2
            if level >= nearby:
                continue
            for k in range(whole(z - reach_m), whole(z + reach_m) + 1):
                squared = level + ((k + 0.5) * CUBE_M - z) ** 2
                counts = (
                    int(squared < nearby) + (int(squared < close) << _BITS) + (int(squared < touching) << 2 * _BITS)
                )
                crowding[index_of(i, j, k)] += sign * counts


@kernel
def weigh(grid: Grid, row: int, evidence: float) -> None:
    """Set a point's evidence. At 0 it goes, and the last point takes its row."""
    points = grid.points
    x, y, z = points[row, X], points[row, Y], points[row, Z]
    if (evidence >= SOLID) != (points[row, EVIDENCE] >= SOLID):
        stamp(grid.crowding, grid.radii_m, x, y, z, 1 if evidence >= SOLID else -1)
    points[row, EVIDENCE] = evidence
    if evidence > 0:
        return
    last = grid.used[0] = grid.used[0] - 1
    grid.slots[index_at(points[last, X], points[last, Y], points[last, Z])] = row
    grid.slots[index_at(x, y, z)] = -1
    for column in range(points.shape[1]):
        points[row, column] = points[last, column]
