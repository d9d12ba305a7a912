"""Keeps a route to the goal up to date, and finds the point on it to head for."""

import math

import numpy as np

from synfly_core import Array
from synfly_flight.mapping.errand import Errand
from synfly_flight.mapping.grid import CUBE_M, MOST_DOUBT, NEARBY, TOUCHING, index_at, kernel, nearness
from synfly_flight.mapping.local_map import FRESH_FOR, LocalMap
from synfly_flight.mapping.search import Progress, Search

_CUBES_A_FRAME = 1500
_AGAIN_S = 0.31  # no whole number of frames, where the rounding of a stamp would decide
_GOAL_MOVED_M, _STRAYED_M = 1.0, 1.5
_BLOCKED_WITHIN = 8  # steps of the route, so that it cannot be flown while another is looked for
_FARTHEST_AIM_M = 9.0
_WALL_OF_DOUBT = MOST_DOUBT


class Planner:
    def __init__(self, local_map: LocalMap, search: Search) -> None:
        self._map, self._search = local_map, search
        self._searching, self._began_s = False, -math.inf
        self._goal_m = np.full(3, np.inf)
        self.route_m = np.zeros((0, 3))  # from the vehicle on; empty while there is none
        self.no_way = False

    def step(self, time_s: float, position_m: Array, errand: Errand, may_search: bool) -> None:
        if math.dist(errand.goal_m[:2], self._goal_m[:2]) > _GOAL_MOVED_M:
            self.route_m, self._searching, self.no_way = self.route_m[:0], False, False
        self._trim(position_m)
        if not self._searching and (abs(time_s - self._began_s) > _AGAIN_S or not len(self.route_m)):
            self._search.start(position_m, errand, self.route_m)
            self._searching, self._began_s, self._goal_m = True, time_s, errand.goal_m
        if not (self._searching and may_search):
            return
        progress = self._search.go_on(self._map.grid, self._map.age - FRESH_FOR, _CUBES_A_FRAME)
        self._searching = progress is Progress.SEARCHING
        if progress is Progress.FOUND:
            self.route_m, self.no_way = self._search.route_m, False
            self._trim(position_m)
        elif progress is Progress.NO_WAY:
            self.route_m, self.no_way = self.route_m[:0], True

    def is_doubtful(self) -> bool:
        """Whether there is no route, or even the best one runs through what looks like a wall."""
        return self.no_way or bool(_doubt_along(self._map.grid.doubt, self.route_m) >= _WALL_OF_DOUBT)

    def straight_to(self, position_m: Array) -> int:
        """The farthest step of the route that a straight line reaches with as much room as the route has."""
        return int(_farthest_in_line(self._map.grid.crowding, self._map.grid.doubt, position_m, self.route_m))

    def _trim(self, position_m: Array) -> None:
        if not len(self.route_m):
            return
        distances_m = np.linalg.norm(self.route_m[:40] - position_m, axis=1)
        self.route_m = self.route_m[distances_m.argmin() :]
        if distances_m.min() > _STRAYED_M or _touches(self._map.grid.crowding, self.route_m[3:_BLOCKED_WITHIN]):
            self.route_m = self.route_m[:0]


@kernel
def _doubt_along(doubt: Array, route_m: Array) -> int:
    total = 0
    for x, y, z in route_m:
        total += doubt[index_at(x, y, z)] * (doubt[index_at(x, y, z)] > MOST_DOUBT // 2)
    return total


@kernel
def _touches(crowding: Array, route_m: Array) -> bool:
    for x, y, z in route_m:  # noqa: SIM110 (numba has no generators in `any`)
        if nearness(crowding[index_at(x, y, z)]) == TOUCHING:
            return True
    return False


@kernel
def _farthest_in_line(crowding: Array, doubt: Array, position_m: Array, route_m: Array) -> int:
    farthest, tightest, most_doubt = min(3, len(route_m) - 1), NEARBY - 1, MOST_DOUBT // 2
    for step in range(len(route_m)):
        x, y, z = route_m[step, 0], route_m[step, 1], route_m[step, 2]
        tightest = min(max(tightest, nearness(crowding[index_at(x, y, z)])), TOUCHING - 1)
        most_doubt = max(most_doubt, doubt[index_at(x, y, z)])
        x, y, z = x - position_m[0], y - position_m[1], z - position_m[2]
        length_m = np.sqrt(x * x + y * y + z * z)
        if length_m > _FARTHEST_AIM_M:
            break
        samples, in_line = int(length_m / CUBE_M) + 1, step > farthest
        for sample in range(2, samples if in_line else 0):
            share = sample / samples
            cube = index_at(position_m[0] + share * x, position_m[1] + share * y, position_m[2] + share * z)
            if nearness(crowding[cube]) > tightest or doubt[cube] > most_doubt:
                in_line = False
                break
        farthest = step if in_line else farthest
    return farthest
