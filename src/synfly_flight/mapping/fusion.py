"""The compiled steps that put one range picture into the grid.

`pose` is `world_from_optical`, and `lens` holds fx, fy, cx and cy of the picture's cells.
"""

import numpy as np

from synfly_core import Array
from synfly_flight.mapping.grid import (
    BARRED,
    CUBE_M,
    EVIDENCE,
    LAYERS,
    MOST_DOUBT,
    MOST_POINTS,
    SEEN_AT,
    SEEN_FROM,
    SIDE,
    SOLID,
    Grid,
    X,
    Y,
    Z,
    index_at,
    index_of,
    inlined,
    kernel,
    weigh,
    whole,
)

SURE = 1.45  # the likely depth over the near one
_MARKED_WITHIN_M, _FREED_WITHIN_M, _DOUBTED_WITHIN_M = 8.0, 5.0, 6.0
_DOUBTED_FROM, _SHADOW_M = 0.92, 0.5  # of the likely depth, and past it
_STEP_M = 0.75 * CUBE_M
ROUGH_FROM_M = 3.0
_MOST_EVIDENCE, _MOST_ROUGH_DOUBT = 5, 10
_BETTER = 0.7  # a look from this share of the earlier distance overrules it
_ERROR_SHARE = 0.2  # of the distance that a point was seen from
_KEPT_FOR, _FAINT_KEPT_FOR = 150.0, 3.0  # in the map's age

Lens = tuple[float, float, float, float]


@inlined
def _ray(pose: Array, lens: Lens, u: int, v: int) -> tuple[float, float, float]:
    """On the world's axes, reaching a depth of 1 m."""
    right, down = (u - lens[2]) / lens[0], (v - lens[3]) / lens[1]
    return (
        pose[0, 0] * right + pose[0, 1] * down + pose[0, 2],
        pose[1, 0] * right + pose[1, 1] * down + pose[1, 2],
        pose[2, 0] * right + pose[2, 1] * down + pose[2, 2],
    )


@inlined
def _within(grid: Grid, x: float, y: float, z: float) -> bool:
    """Whether an offset from the camera is so far inside the grid that nothing around it wraps."""
    rim_m = grid.radii_m[0] + CUBE_M
    return bool(max(abs(x), abs(y)) < SIDE * CUBE_M / 2 - rim_m and abs(z) < LAYERS * CUBE_M / 2 - rim_m)


@kernel
def forget(grid: Grid, near_m: Array, likely_m: Array, pose: Array, lens: Lens, age: float) -> None:
    """Drop what is left behind or old, and doubt what the picture sees through or places better."""
    points, (rows, columns) = grid.points, near_m.shape
    for row in range(grid.used[0] - 1, -1, -1):
        x, y, z = points[row, X] - pose[0, 3], points[row, Y] - pose[1, 3], points[row, Z] - pose[2, 3]
        kept_for = _KEPT_FOR if points[row, EVIDENCE] > 1 else _FAINT_KEPT_FOR
        if not _within(grid, x, y, z) or age - points[row, SEEN_AT] > kept_for:
            weigh(grid, row, 0)
            continue
        depth = pose[0, 2] * x + pose[1, 2] * y + pose[2, 2] * z
        if not 0.2 < depth < _MARKED_WITHIN_M:
            continue
        u = int(np.rint((pose[0, 0] * x + pose[1, 0] * y + pose[2, 0] * z) / depth * lens[0] + lens[2]))
        v = int(np.rint((pose[0, 1] * x + pose[1, 1] * y + pose[2, 1] * z) / depth * lens[1] + lens[3]))
        if not (0 <= u < columns and 0 <= v < rows):
            continue
        sure = likely_m[v, u] < SURE * near_m[v, u]
        better = depth < _BETTER * points[row, SEEN_FROM]
        # Something that was seen from close by is believed against a look from farther off.
        beside = 0 if better else 1
        free_to = np.inf
        for near_v in range(max(v - beside, 0), min(v + beside + 1, rows)):
            for near_u in range(max(u - beside, 0), min(u + beside + 1, columns)):
                free_to = min(free_to, near_m[near_v, near_u])
        behind = depth - likely_m[v, u]
        misplaced = better and sure and CUBE_M < abs(behind) < _ERROR_SHARE * points[row, SEEN_FROM]
        if misplaced or (free_to > depth + CUBE_M / 2 and depth < 2 + 1.5 * points[row, SEEN_FROM]):
            weigh(grid, row, points[row, EVIDENCE] - 1)


@kernel
def forget_rough(grid: Grid) -> None:
    for row in range(grid.used[0] - 1, -1, -1):
        if grid.points[row, EVIDENCE] < _MOST_EVIDENCE or grid.points[row, SEEN_FROM] > ROUGH_FROM_M:
            weigh(grid, row, 0)
    for cube in range(len(grid.doubt)):
        grid.doubt[cube] *= grid.doubt[cube] > _MOST_ROUGH_DOUBT


@kernel
def mark_surfaces(grid: Grid, depth_m: Array, sight_m: float, pose: Array, lens: Lens, age: float) -> None:
    """Each cube gains evidence once, however many cells fall in it."""
    points = grid.points
    for v in range(depth_m.shape[0]):
        for u in range(depth_m.shape[1]):
            depth = depth_m[v, u]
            if depth > min(sight_m, _MARKED_WITHIN_M):
                continue
            x, y, z = _ray(pose, lens, u, v)
            if not _within(grid, x * depth, y * depth, z * depth):
                continue
            x, y, z = pose[0, 3] + x * depth, pose[1, 3] + y * depth, pose[2, 3] + z * depth
            row, evidence = grid.slots[index_at(x, y, z)], 0.0
            if row >= 0:
                if points[row, SEEN_AT] == age:
                    continue
                evidence = points[row, EVIDENCE]
                if depth < _BETTER * points[row, SEEN_FROM]:
                    weigh(grid, row, 0)
                    row = -1
            if row < 0:
                if grid.used[0] == MOST_POINTS:
                    continue
                row = grid.slots[index_at(x, y, z)] = grid.used[0]
                grid.used[0] += 1
                points[row, X], points[row, Y], points[row, Z] = x, y, z
                points[row, EVIDENCE], points[row, SEEN_FROM] = 0, depth
            points[row, SEEN_AT] = age
            weigh(grid, row, min(evidence + 1, _MOST_EVIDENCE))


@inlined
def _add_doubt(doubt: Array, cube: int, from_m: float) -> None:
    if doubt[cube] < (MOST_DOUBT if from_m < ROUGH_FROM_M else _MOST_ROUGH_DOUBT):
        doubt[cube] += 1


@inlined
def _ease_doubt(doubt: Array, cube: int, less: int) -> None:
    if doubt[cube] < BARRED:
        doubt[cube] = max(doubt[cube] - less, 0)


@kernel
def mark_space(grid: Grid, free_m: Array, likely_m: Array, sight_m: float, pose: Array, lens: Lens, age: float) -> None:
    """Along one ray of every four cells: free up to `free_m`, and in doubt around the likely surface.

    A bare wall is never sure enough to be marked as a surface, and shows only as doubt that does not go away.
    """
    free_at, doubt = grid.free_at, grid.doubt
    for v in range(0, free_m.shape[0] - 1, 2):
        for u in range(0, free_m.shape[1] - 1, 2):
            x, y, z = _ray(pose, lens, u, v)
            length = np.sqrt(x * x + y * y + z * z)
            x, y, z = x / length, y / length, z / length
            free_to_m = length * min(free_m[v, u], free_m[v + 1, u], free_m[v, u + 1], free_m[v + 1, u + 1])
            free_to_m, surface_m = min(free_to_m - CUBE_M / 2, _FREED_WITHIN_M), length * likely_m[v, u]
            reach_m = max(free_to_m, min(surface_m + _SHADOW_M, _DOUBTED_WITHIN_M))
            reach_m = min(reach_m, 0.4 * LAYERS * CUBE_M / (abs(z) + 1e-6))
            for step in range(int(reach_m / _STEP_M) + 1):
                along_m = step * _STEP_M
                cube = index_at(pose[0, 3] + x * along_m, pose[1, 3] + y * along_m, pose[2, 3] + z * along_m)
                if along_m < free_to_m:
                    free_at[cube] = age
                    _ease_doubt(doubt, cube, 3)
                elif along_m > _DOUBTED_FROM * surface_m and likely_m[v, u] < sight_m:
                    _add_doubt(doubt, cube, likely_m[v, u])
                elif along_m < 0.6 * surface_m and sight_m > along_m:
                    _ease_doubt(doubt, cube, 1)


@kernel
def doubt_beyond_the_picture(grid: Grid, likely_m: Array, sight_m: float, pose: Array, lens: Lens) -> None:
    """What runs out of the picture's top or bottom is taken to go on, or every route would hope to cross a wall."""
    free_at, doubt, level = grid.free_at, grid.doubt, whole(pose[2, 3])
    for v, upward in ((0, 1), (likely_m.shape[0] - 1, -1)):
        for u in range(likely_m.shape[1]):
            x, y, z = _ray(pose, lens, u, v)
            for behind in range(3):
                depth = likely_m[v, u] + behind * CUBE_M
                if likely_m[v, u] > min(sight_m, _DOUBTED_WITHIN_M):
                    break
                i, j = whole(pose[0, 3] + x * depth), whole(pose[1, 3] + y * depth)
                for k in range(whole(pose[2, 3] + z * depth), level + upward * (LAYERS // 2 - 2), upward):
                    if free_at[index_of(i, j, k)] < 0:
                        _add_doubt(doubt, index_of(i, j, k), likely_m[v, u])


@kernel
def bar(grid: Grid, places_m: Array, cubes_around: int) -> None:
    around = range(-cubes_around, cubes_around + 1)
    for x, y, z in places_m:
        for i in around:
            for j in around:
                for k in around:
                    grid.doubt[index_of(whole(x) + i, whole(y) + j, whole(z) + k)] = BARRED


@kernel
def points_around(grid: Grid, position_m: Array, within_m: float, since: float, seen_within_m: float) -> Array:
    points, found, count = grid.points, np.empty((grid.used[0], 3)), 0
    for row in range(grid.used[0]):
        x, y, z = points[row, X], points[row, Y], points[row, Z]
        near = (x - position_m[0]) ** 2 + (y - position_m[1]) ** 2 + (z - position_m[2]) ** 2 < within_m**2
        fresh = points[row, SEEN_AT] > since and points[row, SEEN_FROM] < seen_within_m
        if near and fresh and points[row, EVIDENCE] >= SOLID:
            found[count, 0], found[count, 1], found[count, 2] = x, y, z
            count += 1
    return found[:count]
