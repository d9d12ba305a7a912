"""Compiled ray casting against a scene's solids and the ground.

All rays of an image share an origin, so solids are listed by the bearings that they cover, nearest first.
Shadow rays share a direction, so solids are listed by the strips across the sun that they cover.
"""

import numpy as np
from numba import njit

from synfly_core import Array
from synfly_sim.scene import BOX, CYLINDER, Solids

SKY, GROUND = -2, -1  # in place of a solid's row
FAR_M = 60.0
_BEARINGS = 256
_STRIPS = 128
_SHADOW_RANGE_M = 25.0
_MISS = 1e9

Vector = tuple[float, float, float]
kernel = njit(cache=True, fastmath=True, error_model="numpy")
inlined = njit(forceinline=True, fastmath=True, error_model="numpy")


@inlined
def into(matrices: Array, n: int, x: float, y: float, z: float) -> Vector:
    """Apply the transpose of the nth matrix."""
    return (
        matrices[n, 0, 0] * x + matrices[n, 1, 0] * y + matrices[n, 2, 0] * z,
        matrices[n, 0, 1] * x + matrices[n, 1, 1] * y + matrices[n, 2, 1] * z,
        matrices[n, 0, 2] * x + matrices[n, 1, 2] * y + matrices[n, 2, 2] * z,
    )


@inlined
def _slab(origin: float, direction: float) -> tuple[float, float]:
    inverse = 1 / (direction if abs(direction) > 1e-12 else 1e-12)
    return -origin * inverse - abs(inverse), -origin * inverse + abs(inverse)


@inlined
def _entry(shape: int, origin: Vector, direction: Vector) -> float:
    """How far a ray goes before it enters the unit box, cylinder or sphere."""
    (ox, oy, oz), (dx, dy, dz) = origin, direction
    if shape == BOX:
        (x_in, x_out), (y_in, y_out) = _slab(ox, dx), _slab(oy, dy)
        enter, leave = max(x_in, y_in), min(x_out, y_out)
    else:
        ball = 0.0 if shape == CYLINDER else 1.0
        a = dx * dx + dy * dy + ball * dz * dz + 1e-18
        b = ox * dx + oy * dy + ball * oz * dz
        square = b * b - a * (ox * ox + oy * oy + ball * oz * oz - 1)
        if square < 0:
            return _MISS
        enter, leave = (-b - np.sqrt(square)) / a, (-b + np.sqrt(square)) / a
    z_in, z_out = _slab(oz, dz)
    enter, leave = max(enter, z_in), min(leave, z_out)
    return max(enter, 1e-3) if enter <= leave and leave > 0 else _MISS


@inlined
def _bearing(x: float, y: float) -> float:
    """Rises with the angle from 0 to `_BEARINGS`, with half a turn at half of that, and needs no arctangent."""
    share = y / (abs(x) + abs(y) + 1e-12)
    return (1 + share if x >= 0 else 3 - share) * (_BEARINGS / 4)


@inlined
def _extent(solids: Solids, n: int, direction: Vector) -> float:
    """Half the length of a solid's bounding box along a unit direction."""
    x, y, z = into(solids.world_from_solid, n, *direction)
    return abs(x) * solids.half_m[n, 0] + abs(y) * solids.half_m[n, 1] + abs(z) * solids.half_m[n, 2]  # type: ignore[no-any-return]


@kernel
def _list_by_bearing(solids: Solids, origin: Array) -> tuple[Array, Array, Array]:
    """For each bearing, its solids and their count; for each solid, its least distance and its range of ray z."""
    count = len(solids.shape)
    bounds = np.empty((count, 3))
    for n in range(count):
        x, y, z = (
            solids.centre_m[n, 0] - origin[0],
            solids.centre_m[n, 1] - origin[1],
            solids.centre_m[n, 2] - origin[2],
        )
        local = into(solids.world_from_solid, n, x, y, z)
        near = far = 0.0
        for axis in range(3):
            near += max(abs(local[axis]) - solids.half_m[n, axis], 0.0) ** 2
            far += (abs(local[axis]) + solids.half_m[n, axis]) ** 2
        near, far, rise = np.sqrt(near) + 1e-6, np.sqrt(far), _extent(solids, n, (0.0, 0.0, 1.0))
        bounds[n, 0] = near
        bounds[n, 1] = (z - rise) / (near if z < rise else far)
        bounds[n, 2] = (z + rise) / (near if z > -rise else far)
    order = np.flatnonzero(bounds[:, 0] < FAR_M)
    order = order[np.argsort(bounds[order, 0])]
    lists, sizes = np.empty((_BEARINGS, len(order)), np.uint32), np.zeros(_BEARINGS, np.uint32)
    for place in range(len(order)):
        n = int(order[place])
        x, y = solids.centre_m[n, 0] - origin[0], solids.centre_m[n, 1] - origin[1]
        middle, low, high, axes = _bearing(x, y), 0.0, 0.0, solids.world_from_solid[n]
        for corner in range(8):
            a = solids.half_m[n, 0] * (2 * (corner & 1) - 1)
            b = solids.half_m[n, 1] * ((corner & 2) - 1)
            c = solids.half_m[n, 2] * ((corner & 4) // 2 - 1)
            turn = _bearing(
                x + axes[0, 0] * a + axes[0, 1] * b + axes[0, 2] * c,
                y + axes[1, 0] * a + axes[1, 1] * b + axes[1, 2] * c,
            )
            turn = (turn - middle + 1.5 * _BEARINGS) % _BEARINGS - _BEARINGS / 2
            low, high = min(low, turn), max(high, turn)
        first, last = int(middle + low + _BEARINGS), int(middle + high + _BEARINGS)
        if high - low >= _BEARINGS / 2 - 1:  # it is above or below the origin
            first, last = 0, _BEARINGS - 1
        for bearing in range(first, last + 1):
            lists[bearing % _BEARINGS, sizes[bearing % _BEARINGS]] = n
            sizes[bearing % _BEARINGS] += 1
    return lists, sizes, bounds


@kernel
def cast(solids: Solids, to_unit: Array, origin: Array, rays: Array) -> tuple[Array, Array]:
    """For unit rays (n, 3), the distance to what each meets and its row in `solids`, or GROUND, or SKY.

    From under the ground, the ground is clear: that is the view in a mirror floor.
    """
    lists, sizes, bounds = _list_by_bearing(solids, origin)
    origins = np.empty((len(solids.shape), 3))
    for n in range(len(origins)):
        away = origin[0] - solids.centre_m[n, 0], origin[1] - solids.centre_m[n, 1], origin[2] - solids.centre_m[n, 2]
        origins[n, 0], origins[n, 1], origins[n, 2] = into(to_unit, n, *away)
    distances, rows = np.empty(len(rays), np.float32), np.empty(len(rays), np.int32)
    for i in range(len(rays)):
        x, y, z = rays[i, 0], rays[i, 1], rays[i, 2]
        best, row = 1e4, SKY
        if z < -1e-3 and origin[2] > 0:
            best, row = -origin[2] / z, GROUND
        bearing = np.uint32(_bearing(x, y)) % np.uint32(_BEARINGS)
        for k in range(sizes[bearing]):
            n = lists[bearing, k]
            if bounds[n, 0] > best:
                break
            if bounds[n, 1] <= z <= bounds[n, 2]:
                distance = _entry(
                    solids.shape[n], (origins[n, 0], origins[n, 1], origins[n, 2]), into(to_unit, n, x, y, z)
                )
                if distance < best:
                    best, row = distance, n
        distances[i], rows[i] = best, row
    return distances, rows


@kernel
def shadowed(
    solids: Solids, to_unit: Array, origin: Array, rays: Array, distances: Array, rows: Array, sun: Array
) -> Array:
    """Which of the points that `cast` found lie in another solid's shadow. Roofs let the light through."""
    level = np.hypot(sun[0], sun[1])
    across = (-sun[1] / level, sun[0] / level, 0.0)
    along = (-sun[2] * across[1], sun[2] * across[0], level)
    per_m, count = _STRIPS / (2 * _SHADOW_RANGE_M), len(solids.shape)
    lists, sizes = np.empty((_STRIPS, count), np.uint32), np.zeros(_STRIPS, np.uint32)
    spans, sun_local = np.empty((count, 2)), np.empty((count, 3))
    for n in range(count):
        if min(solids.half_m[n, 0], solids.half_m[n, 1]) > 8 * solids.half_m[n, 2] and solids.centre_m[n, 2] > 2:
            continue
        x, y, z = (
            solids.centre_m[n, 0] - origin[0],
            solids.centre_m[n, 1] - origin[1],
            solids.centre_m[n, 2] - origin[2],
        )
        spans[n, 0], spans[n, 1] = x * along[0] + y * along[1] + z * along[2], _extent(solids, n, along)
        sun_local[n, 0], sun_local[n, 1], sun_local[n, 2] = into(to_unit, n, sun[0], sun[1], sun[2])
        middle, half = (x * across[0] + y * across[1]) * per_m + _STRIPS / 2, _extent(solids, n, across) * per_m
        for strip in range(max(int(middle - half), 0), min(int(middle + half) + 1, _STRIPS)):
            lists[strip, sizes[strip]] = n
            sizes[strip] += 1
    dark = np.zeros(len(rays), np.bool_)
    for i in range(len(rays)):
        if distances[i] >= _SHADOW_RANGE_M - 0.01:
            continue
        x, y, z = rays[i, 0] * distances[i], rays[i, 1] * distances[i], rays[i, 2] * distances[i]
        index = np.uint32((x * across[0] + y * across[1]) * per_m + _STRIPS / 2)
        height = x * along[0] + y * along[1] + z * along[2]
        x, y, z = x + origin[0], y + origin[1], z + origin[2]
        for k in range(sizes[index]):
            m = lists[index, k]
            if abs(height - spans[m, 0]) < spans[m, 1] and m != rows[i]:
                start = into(
                    to_unit, m, x - solids.centre_m[m, 0], y - solids.centre_m[m, 1], z - solids.centre_m[m, 2]
                )
                if _entry(solids.shape[m], start, (sun_local[m, 0], sun_local[m, 1], sun_local[m, 2])) < _MISS:
                    dark[i] = True
                    break
    return dark
