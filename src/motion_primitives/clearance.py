"""The compiled core of labelling.

Every sample of every primitive lies in one plane. So the squared distance to the nearest depth point is
tabulated once a frame, exactly, on a grid in that plane, and a sample costs one interpolation.
"""

import numpy as np
from numba import njit

from motion_primitives.grid import BLOCKED, FREE, SIDE, UNKNOWN
from synfly_core import Array, Camera

_CELL_M = 0.05  # interpolation then errs by about a millimetre
_MERGE_M = 0.002  # points stacked this closely are one; the radius grows by as much, to err on the safe side
_LANES = 32
_OUTSIDE = -1000.0  # metres: as if far behind a surface
_FAST = {"contract", "reassoc", "arcp", "nsz"}  # not the flags that assume away NaN, which means no reading

Lens = tuple[float, ...]


def lens_of(camera: Camera, level_from_optical: Array, position_m: Array) -> Lens:
    """Pack a pinhole: 0-8 turn (u, v, 1) into a ray, 9-11 are its origin, and 12-20 turn (x, y, 1) into a pixel."""
    to_ray = level_from_optical @ np.linalg.inv(camera.matrix)
    to_pixel = camera.matrix @ level_from_optical.T
    to_pixel[:, 2] = -to_pixel @ position_m
    to_pixel[:2] += 0.5 * to_pixel[2]  # so that truncation finds the nearest pixel
    return (*to_ray.ravel().tolist(), *position_m.tolist(), *to_pixel.ravel().tolist())


@njit(cache=True, fastmath=True)
def _stamp(table: Array, x: float, y: float, z2: float, reach: float) -> None:
    """Lower the table around a point, given in metres from the table's corner."""
    span = np.sqrt(reach * reach - z2) / _CELL_M
    column, row = y / _CELL_M, x / _CELL_M
    first = np.uint64(max(int(column - span), 0))
    last = min(int(column + span) + 1, table.shape[1] - _LANES)
    # Whole vector registers: the table has that many spare columns, and what lands there is still true.
    count = np.uint64(max(last - int(first) + _LANES - 1, 0) // _LANES * _LANES)
    start = np.float32(first * _CELL_M - y)
    for i in range(max(int(row - span), 0), min(int(row + span) + 1, table.shape[0])):
        rest = np.float32((i * _CELL_M - x) ** 2 + z2)
        for j in range(count):
            across = np.float32(np.int32(j)) * np.float32(_CELL_M) + start
            table[np.uint64(i), first + j] = min(table[np.uint64(i), first + j], rest + across * across)


@njit(cache=True, fastmath=_FAST)
def _tabulate(depth: Array, lens: Lens, x0: float, x1: float, y0: float, y1: float, radius: float) -> Array:
    """Squared distances on a grid over the box, exact up to `radius`."""
    reach = radius + 2 * _CELL_M
    table = np.full((int((x1 - x0) / _CELL_M) + 3, int((y1 - y0) / _CELL_M) + 3 + _LANES), reach * reach, np.float32)
    height, width = depth.shape
    held = np.full((width, 3), np.inf)  # for each column, x, y and z squared of the point not yet stamped
    for v in range(height):
        for u in range(width):
            d = depth[v, u]
            z = (lens[6] * u + lens[7] * v + lens[8]) * d + lens[11]
            if not (abs(z) < radius and d > 0):
                continue
            x = (lens[0] * u + lens[1] * v + lens[2]) * d + lens[9]
            y = (lens[3] * u + lens[4] * v + lens[5]) * d + lens[10]
            if not (x0 - reach < x < x1 + reach and y0 - reach < y < y1 + reach):
                continue
            # Of two points, the one farther from the plane matters only if it stands well aside.
            lead = 2 * reach * (np.sqrt((x - held[u, 0]) ** 2 + (y - held[u, 1]) ** 2) - _MERGE_M)
            if z * z - held[u, 2] >= max(lead, 0.0):
                continue
            if held[u, 2] < np.inf and held[u, 2] - z * z < lead:
                _stamp(table, held[u, 0] - x0, held[u, 1] - y0, held[u, 2], reach)
            held[u, 0], held[u, 1], held[u, 2] = x, y, z * z
    for u in range(width):
        if held[u, 2] < np.inf:
            _stamp(table, held[u, 0] - x0, held[u, 1] - y0, held[u, 2], reach)
    return table


@njit(inline="always")
def _squared_distance(table: Array, x: float, y: float) -> float:
    row, column = x * (1 / _CELL_M), y * (1 / _CELL_M)
    i, j, one = np.uint32(row), np.uint32(column), np.uint32(1)
    down, across = row - i, column - j
    near = table[i, j] + (table[i, j + one] - table[i, j]) * across
    far = table[i + one, j] + (table[i + one, j + one] - table[i + one, j]) * across
    return near + (far - near) * down  # type: ignore[no-any-return]


@njit(inline="always")
def _lead(depth: Array, lens: Lens, x: float, y: float) -> float:
    """How far a point of the plane lies before the surface that its pixel shows: NaN if unknown, or _OUTSIDE."""
    u = lens[12] * x + lens[13] * y + lens[14]
    v = lens[15] * x + lens[16] * y + lens[17]
    z = lens[18] * x + lens[19] * y + lens[20]
    if not (z > 0 and 0 <= u < depth.shape[1] * z and 0 <= v < depth.shape[0] * z):
        return _OUTSIDE
    # The level plane can fall exactly between two rows; the nudge keeps rounding from choosing at random.
    row = min(np.uint32(v / z + 1e-9), np.uint32(depth.shape[0] - 1))
    seen = depth[row, min(np.uint32(u / z), np.uint32(depth.shape[1] - 1))]
    return seen - z if seen > 0 else np.nan


@njit(cache=True, fastmath=_FAST, error_model="numpy")
def label_rollouts(depth: Array, lens: Lens, rollouts: Array, radii: Array, near_m: float) -> Array:
    """Labels (n, 11, 11) for axis rollouts (n, 2, 11, samples) with radii (n, samples)."""
    # The grid's first and last targets bound all the others.
    x0, x1 = rollouts[:, 0, 0].min(), rollouts[:, 0, -1].max()
    y0, y1 = rollouts[:, 1, 0].min(), rollouts[:, 1, -1].max()
    table = _tabulate(depth, lens, x0, x1, y0, y1, radii.max())
    labels = np.empty((len(rollouts), SIDE, SIDE), np.uint8)
    for n in range(len(rollouts)):
        for ix in range(SIDE):
            for iy in range(SIDE):
                label = FREE
                for back in range(radii.shape[1]):  # the far end is the likeliest to be blocked
                    t = np.uint32(radii.shape[1] - 1 - back)
                    x, y = rollouts[n, 0, ix, t], rollouts[n, 1, iy, t]
                    lead = _lead(depth, lens, x, y) if x * x + y * y > near_m * near_m else 0.0
                    if np.isnan(lead):
                        label = UNKNOWN
                    elif lead < 0:
                        label = BLOCKED
                        break
                    if _squared_distance(table, x - x0, y - y0) <= (radii[n, t] + _MERGE_M) ** 2:
                        label = BLOCKED
                        break
                labels[n, ix, iy] = label
    return labels


@njit(cache=True, fastmath=_FAST, error_model="numpy", nogil=True)
def rollout_gaps(depth: Array, lens: Lens, rollouts: Array, radii: Array, near_m: float, spare_m: float) -> Array:
    """The room (n, 11, 11) that each rollout has to spare, up to `spare_m`. Below 0, the rule blocks it.

    Every pixel must have a reading.
    """
    x0, x1 = rollouts[:, 0, 0].min(), rollouts[:, 0, -1].max()
    y0, y1 = rollouts[:, 1, 0].min(), rollouts[:, 1, -1].max()
    table = _tabulate(depth, lens, x0, x1, y0, y1, radii.max() + spare_m)
    gaps = np.empty((len(rollouts), SIDE, SIDE), np.float32)
    for n in range(len(rollouts)):
        for ix in range(SIDE):
            for iy in range(SIDE):
                gap = spare_m
                for back in range(radii.shape[1]):
                    t = np.uint32(radii.shape[1] - 1 - back)
                    x, y = rollouts[n, 0, ix, t], rollouts[n, 1, iy, t]
                    if x * x + y * y > near_m * near_m:
                        gap = min(gap, _lead(depth, lens, x, y))
                    if gap == _OUTSIDE:
                        break
                    gap = min(gap, np.sqrt(_squared_distance(table, x - x0, y - y0)) - radii[n, t] - _MERGE_M)
                gaps[n, ix, iy] = gap
    return gaps


@njit(cache=True, fastmath=_FAST, error_model="numpy")
def clearance_at(depth: Array, lens: Lens, points: Array, limit_m: float) -> Array:
    """For points (n, 2) of the plane, the distance to the nearest depth point, exact up to `limit_m`.

    A point behind a surface has 0, and one on a pixel with no reading has NaN.
    """
    x0, y0 = points[:, 0].min(), points[:, 1].min()
    table = _tabulate(depth, lens, x0, points[:, 0].max(), y0, points[:, 1].max(), limit_m)
    found = np.empty(len(points), np.float32)
    for n in range(len(points)):
        x, y = points[n, 0], points[n, 1]
        lead = _lead(depth, lens, x, y)
        distance = np.sqrt(_squared_distance(table, x - x0, y - y0))
        found[n] = np.nan if np.isnan(lead) else 0.0 if _OUTSIDE < lead < 0 else distance
    return found
