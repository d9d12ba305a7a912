"""A plane sweep: how badly each cell of a frame matches an earlier frame, at each of a row of depths."""

import numpy as np

from genesis_perception.collision.ranging.adjustment import kernel
from genesis_perception.collision.ranging.pair import Pair
from synfly_core import Array

# The planes' nearness, per metre. Those below 0 are beyond infinity, where only a thing that moves away can match.
SHORT_PLANES = np.array([-0.15, 0, 0.08, 0.16, 0.25, 0.35, 0.46, 0.6, 0.76, 0.95, 1.18, 1.45, 1.8, 2.2, 2.7, 3.3])
LONG_PLANES = np.concatenate(
    [
        [-0.06, -0.025, 0, 0.025, 0.05, 0.08, 0.11, 0.145, 0.185, 0.23, 0.28],
        [0.335, 0.4, 0.47, 0.55, 0.64, 0.74, 0.86, 1.0, 1.2, 1.45],
    ]
)
NEUTRAL = 128  # the cost of a plane that matches no better or worse than the others, or that was not seen
_NOISE = 6.0  # in a cell's summed difference


def sweep(detail: Array, pair: Pair, planes: Array, costs: Array, level: Array) -> None:
    """Fill `costs` (planes, rows, columns) with each cost as a share of its cell's mean, and `level` with that mean."""
    warped = np.zeros((len(planes), *detail.shape), np.uint8)
    for nearness, out in zip(planes.tolist(), warped, strict=True):
        if pair.at_infinity[2, 2] + nearness * pair.shift[2] > 0.25:  # or the plane is behind the earlier camera
            pair.seen_as(nearness, out)
    _compare(detail, warped, costs, level)


@kernel
def _compare(detail: Array, warped: Array, costs: Array, level: Array) -> None:
    planes, rows, columns = costs.shape
    sums = np.empty((planes, columns), np.float32)
    by_column = np.empty(2 * columns, np.float32)
    total, count = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for row in range(rows):
        total[:], count[:] = 0, 1e-3
        for k in range(planes):
            for u in range(2 * columns):
                upper, lower = np.float32(warped[k, 2 * row, u]), np.float32(warped[k, 2 * row + 1, u])
                gap = abs(upper - np.float32(detail[2 * row, u])) + abs(lower - np.float32(detail[2 * row + 1, u]))
                by_column[u] = gap if min(upper, lower) > 0 else np.float32(-1e4)
            for column in range(columns):
                cost = by_column[2 * column] + by_column[2 * column + 1]
                sums[k, column] = cost
                total[column] += max(cost, np.float32(0))
                count[column] += np.float32(cost >= 0)
        for column in range(columns):
            total[column] /= count[column]
            level[row, column] = min(14 * np.sqrt(total[column]), 255)
            total[column] = 1 / (total[column] + _NOISE)
        for k in range(planes):
            for column in range(columns):
                share = (
                    (sums[k, column] + np.float32(_NOISE)) * total[column] if sums[k, column] >= 0 else np.float32(1)
                )
                costs[k, row, column] = np.uint8(min(np.float32(NEUTRAL) * share, np.float32(255)))


@kernel
def best_planes(costs: Array, planes: Array) -> tuple[Array, Array]:
    """For each cell, the nearness at which the five cells each way match best, and their mean cost there."""
    count, rows, columns = costs.shape
    nearness, lowest = np.empty((rows, columns), np.float32), np.empty((rows, columns), np.float32)
    down, window = np.empty(columns + 4, np.float32), np.empty((count, columns), np.float32)
    best = np.empty(columns, np.int32)
    for row in range(rows):
        lowest[row] = np.inf
        for k in range(count):
            down[:] = 5 * NEUTRAL
            for near_row in range(max(row - 2, 0), min(row + 3, rows)):
                for column in range(columns):
                    down[column + 2] += np.float32(costs[k, near_row, column]) - np.float32(NEUTRAL)
            for column in range(columns):
                cost = down[column] + down[column + 1] + down[column + 2] + down[column + 3] + down[column + 4]
                window[k, column] = cost
                best[column] = k if cost < lowest[row, column] else best[column]
                lowest[row, column] = min(cost, lowest[row, column])
        for column in range(columns):
            k = min(max(best[column], 1), count - 2)
            before, here, after = window[k - 1, column], window[k, column], window[k + 1, column]
            between = min(max((before - after) / (2 * (max(before, after) - here) + 1e-3), -1.0), 1.0)
            nearness[row, column] = planes[k] + between * (planes[k + 1] - planes[k - 1]) / 2
    return nearness, lowest / 25
