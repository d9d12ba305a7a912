"""A* through the local map, a slice at a time, so that no frame waits for a long search.

It hopes that what is unknown is free. But it rises and sinks there only on ramps that the camera can see along.
"""

import math
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

import numpy as np

from synfly_core import Array
from synfly_flight.mapping.errand import Errand
from synfly_flight.mapping.grid import (
    CLEAR,
    CLOSE,
    CUBE_M,
    CUBES,
    LAYERS,
    SIDE,
    TOUCHING,
    Grid,
    index_of,
    inlined,
    kernel,
    nearness,
    whole,
)

_LEVEL = [(x, y, 0) for x, y in product((-1, 0, 1), repeat=2) if x or y]
_RAMPS = [(2 * x, 2 * y, z) for x, y, _ in _LEVEL for z in (-1, 1)]
# Open space is crossed in strides, which come last, in place of the steps, which come first.
_MOVES = np.array([*_LEVEL, *_RAMPS, (0, 0, -1), (0, 0, 1), *((2 * x, 2 * y, 0) for x, y, _ in _LEVEL)])
_STEPS = len(_LEVEL)
_CLIMB_COST = 1.8  # against the same distance on the level
_LENGTHS = np.linalg.norm(_MOVES * (1, 1, _CLIMB_COST), axis=1)
_NEARNESS_COSTS = np.array([1.0, 1.6, 3.5, 12.0])  # of each metre
_OFF_HEIGHT_COST = 0.02  # for each layer from the goal's
_KEPT_WAY_COST = 0.75  # the last route is a little cheaper, or two ways that are alike would take turns
_COST_PER_DOUBT, _HARMLESS_DOUBT = 2.0, 3
_BLIND_DETOUR_COST = 2.5  # above or below both ends, where nothing was seen: a roof or a floor is likely there
_GREED = 1.35
_ESCAPE_CUBES = 2  # a vehicle may start this far inside what counts as touching
_REACH_CUBES = SIDE // 2 - 7
_NEAR_GOAL_CUBES = 30  # no route to a goal this near leaves the map
_WALLED_EDGE_CUBES = 90  # a wall that runs out of the map is taken to cost this much more to get round
_MOST_QUEUED = 400_000


class Progress(Enum):
    SEARCHING = auto()
    FOUND = auto()
    NO_WAY = auto()


class _Memory(NamedTuple):
    costs: Array
    moves: Array  # by which each cube was reached
    marks: Array  # twice the search's number once a cube is reached, and one more once it is done
    strode: Array  # the search's number, on one cube of each square of four that it has left in strides
    kept: Array  # the search's number, on the cubes of the last route
    keys: Array  # a binary heap
    queued: Array
    size: Array


class Search:
    def __init__(self) -> None:
        floats, heap = np.zeros(CUBES, np.float32), np.zeros(_MOST_QUEUED, np.float32)
        marks, strode, kept = np.zeros((3, CUBES), np.int32)
        queued = np.zeros(_MOST_QUEUED, np.int32)
        self._memory = _Memory(
            floats, np.zeros(CUBES, np.int8), marks, strode, kept, heap, queued, np.zeros(1, np.int64)
        )
        self._number = 0
        self.route_m = np.zeros((0, 3))

    def start(self, from_m: Array, errand: Errand, last_m: Array) -> None:
        """`last_m` is the route that is being flown."""
        self._number += 1
        to_m, heights_m = errand.goal_m, errand.heights_m
        self._arrival, self._any_height = 0.7 * errand.arrival_m / CUBE_M, errand.any_height
        self._from, self._to = (np.floor(place_m / CUBE_M).astype(np.int64) for place_m in (from_m, to_m))
        # Each layer is flown at the goal's own height within it, so that a level flight stays level.
        self._offset_m = np.array([CUBE_M / 2, CUBE_M / 2, to_m[2] - CUBE_M * self._to[2]])
        lowest, highest = ((height_m - self._offset_m[2]) / CUBE_M for height_m in heights_m)
        layer, reach = int(self._from[2]), LAYERS // 2 - 6
        self._layers = (
            min(max(math.ceil(lowest - 1e-6), layer - reach), layer),
            max(min(math.floor(highest + 1e-6), layer + reach), layer),
        )
        _begin(self._memory, self._number, self._from, last_m)

    def go_on(self, grid: Grid, fresh_since: float, most_cubes: int) -> Progress:
        """When it has found one, the route (n, 3) is `route_m`. That ends at the map's edge if the goal is past it."""
        where = self._from, self._to, self._layers, self._arrival, self._any_height
        end = _expand(self._memory, self._number, grid, fresh_since, *where, most_cubes)
        if end < 0:
            return Progress.SEARCHING if self._memory.size[0] else Progress.NO_WAY
        self.route_m = _traced(self._memory.moves, self._from, end) * CUBE_M + self._offset_m
        return Progress.FOUND


@kernel
def _push(keys: Array, queued: Array, size: int, key: float, cube: int) -> None:
    while size > 0 and keys[(size - 1) >> 1] > key:
        keys[size], queued[size] = keys[(size - 1) >> 1], queued[(size - 1) >> 1]
        size = (size - 1) >> 1
    keys[size], queued[size] = key, cube


@kernel
def _pop(keys: Array, queued: Array, last: int) -> int:
    top, key, place = queued[0], keys[last], 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        if child + 1 < last and keys[child + 1] < keys[child]:
            child += 1
        if keys[child] >= key:
            break
        keys[place], queued[place], place = keys[child], queued[child], child
    keys[place], queued[place] = key, queued[last]
    return int(top)


@inlined
def _unwrapped(cube: int, start: Array) -> tuple[int, int, int]:
    i, j, k = cube // (SIDE * LAYERS), cube // LAYERS, cube
    return (
        start[0] + ((i - start[0] + SIDE // 2) & (SIDE - 1)) - SIDE // 2,
        start[1] + ((j - start[1] + SIDE // 2) & (SIDE - 1)) - SIDE // 2,
        start[2] + ((k - start[2] + LAYERS // 2) & (LAYERS - 1)) - LAYERS // 2,
    )


@kernel
def _begin(memory: _Memory, number: int, start: Array, last_m: Array) -> None:
    for x, y, z in last_m:
        memory.kept[index_of(whole(x), whole(y), whole(z))] = number
    cube = index_of(start[0], start[1], start[2])
    memory.costs[cube], memory.marks[cube], memory.moves[cube] = 0, 2 * number, -1
    memory.keys[0], memory.queued[0], memory.size[0] = 0, cube, 1


@kernel
def _is_walled_off(grid: Grid, i: int, j: int, k: int, start: Array, goal: Array) -> bool:
    """Whether a wall lies between a cube at the map's edge and the place in the map that is nearest to the goal."""
    x = min(max(goal[0], start[0] - _REACH_CUBES), start[0] + _REACH_CUBES) - i
    y = min(max(goal[1], start[1] - _REACH_CUBES), start[1] + _REACH_CUBES) - j
    steps = max(abs(x), abs(y))
    for step in range(steps):
        cube = index_of(i + x * step // steps, j + y * step // steps, k)
        if nearness(grid.crowding[cube]) >= CLOSE or grid.doubt[cube] > _HARMLESS_DOUBT:
            return True
    return False


@kernel
def _expand(
    memory: _Memory,
    number: int,
    grid: Grid,
    fresh_since: float,
    start: Array,
    goal: Array,
    layers: tuple[int, int],
    arrival: float,
    any_height: bool,
    most_cubes: int,
) -> int:
    """The cube at which the route ends, or -1."""
    costs, moves, marks, strode, kept, keys, queued, size = memory
    crowding, free_at, goal_layer = grid.crowding, grid.free_at, min(max(goal[2], layers[0]), layers[1])
    doubt, lowest_wanted, highest_wanted = grid.doubt, min(start[2], goal_layer), max(start[2], goal_layer)
    may_leave = max(abs(goal[0] - start[0]), abs(goal[1] - start[1])) > _NEAR_GOAL_CUBES
    while size[0] > 0 and most_cubes > 0:
        size[0] -= 1
        cube = _pop(keys, queued, size[0])
        if cube < 0:
            return ~cube
        if marks[cube] > 2 * number:
            continue
        marks[cube] = 2 * number + 1
        i, j, k = _unwrapped(cube, start)
        away = max(abs(i - start[0]), abs(j - start[1]))
        to_goal = (i - goal[0]) ** 2 + (j - goal[1]) ** 2
        if to_goal <= arrival**2 and (any_height or k == goal_layer):
            return cube
        if away >= _REACH_CUBES:
            if may_leave and not _is_walled_off(grid, i, j, k, start, goal):
                return cube
            if may_leave:  # queued again, inverted to mark it as an end
                _push(keys, queued, size[0], costs[cube] + _GREED * np.sqrt(to_goal) + _WALLED_EDGE_CUBES, ~cube)
                size[0] += 1
            continue
        escaping = away < _ESCAPE_CUBES and abs(k - start[2]) < _ESCAPE_CUBES
        here = nearness(crowding[cube])
        strides = _STEPS if here == CLEAR and doubt[cube] <= _HARMLESS_DOUBT and to_goal > 9 else 0
        if strides:
            if strode[index_of(i | 1, j | 1, k)] == number:
                continue
            strode[index_of(i | 1, j | 1, k)] = number
        most_cubes -= 1
        for move in range(strides, len(_MOVES) - _STEPS + strides):
            x, y, z = i + _MOVES[move, 0], j + _MOVES[move, 1], k + _MOVES[move, 2]
            other = index_of(x, y, z)
            if not layers[0] <= z <= layers[1] or marks[other] > 2 * number or size[0] == len(keys):
                continue
            near, doubted = nearness(crowding[other]), doubt[other]
            if abs(x - i) == 2 or abs(y - j) == 2:
                halfway = index_of((x + i) >> 1, (y + j) >> 1, z)
                near, doubted = max(near, nearness(crowding[halfway])), max(doubted, doubt[halfway])
            elif z != k and free_at[index_of(x, y, 2 * z - k)] < fresh_since:
                continue
            if near == TOUCHING and not (escaping and here == TOUCHING):
                continue
            rate = _NEARNESS_COSTS[near]
            if free_at[other] < fresh_since:
                doubted = max(doubted, doubt[index_of(x, y, z - 1)], doubt[index_of(x, y, z + 1)])
                strays = (z > highest_wanted and z >= k) or (z < lowest_wanted and z <= k)
                rate += _BLIND_DETOUR_COST * (strays and free_at[other] < 0)
            rate += _COST_PER_DOUBT * max(doubted - _HARMLESS_DOUBT, 0)
            rate *= _KEPT_WAY_COST if kept[other] == number else 1.0
            cost = costs[cube] + _LENGTHS[move] * (rate + _OFF_HEIGHT_COST * abs(z - goal_layer))
            if marks[other] < 2 * number or cost < costs[other]:
                costs[other], moves[other], marks[other] = cost, move, 2 * number
                left = np.sqrt((x - goal[0]) ** 2 + (y - goal[1]) ** 2 + (_CLIMB_COST * (z - goal_layer)) ** 2)
                _push(keys, queued, size[0], cost + _GREED * (left + 0.3 * abs(z - goal_layer)), other)
                size[0] += 1
    return -1


@kernel
def _traced(moves: Array, start: Array, end: int) -> Array:
    i, j, k = _unwrapped(end, start)
    cubes = [(i, j, k)]
    while moves[index_of(i, j, k)] >= 0:
        move = moves[index_of(i, j, k)]
        if move >= len(_MOVES) - _STEPS:
            cubes.append((i - _MOVES[move, 0] // 2, j - _MOVES[move, 1] // 2, k))
        i, j, k = i - _MOVES[move, 0], j - _MOVES[move, 1], k - _MOVES[move, 2]
        cubes.append((i, j, k))
    return np.array(cubes[::-1])
