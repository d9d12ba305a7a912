"""Where to head: the user's waypoints, and detours around what stopped the vehicle."""

import math

import numpy as np

from synfly_core import Array

_PASS_M = 1.5  # a waypoint before the last is passed this closely
_DETOUR_PASS_M = 1.0
_FIRST_DETOUR_M, _LONGER_EACH_TIME_M, _LONGEST_DETOUR_M = 2.5, 0.75, 7.0
_GAINED_M = 2.0
_TRIES_A_SIDE = 8


class Route:
    def __init__(self, waypoints_m: Array) -> None:
        self.waypoints_m = waypoints_m
        self.arrived = False
        self._next = 0
        self._detour_m: Array | None = None
        self._stuck_at_m = math.inf  # from the waypoint
        self._tries = 0
        self._side = 0

    @property
    def detouring(self) -> bool:
        return self._detour_m is not None

    def aim_m(self, position_m: Array, arrival_m: float) -> Array:
        """Tick off what has been reached, and return the point to head for."""
        last = len(self.waypoints_m) - 1
        while self._next < last and self._remaining_m(position_m) < _PASS_M:
            self._next, self._tries, self._detour_m = self._next + 1, 0, None
        if self._next == last and self._remaining_m(position_m) < arrival_m:
            self.arrived = True
        if self._remaining_m(position_m) < self._stuck_at_m - _GAINED_M:
            self._tries = 0
        if self._detour_m is not None and math.dist(self._detour_m, position_m) < _DETOUR_PASS_M:
            self._detour_m = None
        return np.asarray(self.waypoints_m[self._next]) if self._detour_m is None else self._detour_m

    def side_to_search(self, position_m: Array, freer_side: int) -> int:
        """+1 for left or -1 for right. One side is kept until the obstacle is passed, or the vehicle would dither."""
        if self._tries == 0:
            self._side, self._stuck_at_m = freer_side, self._remaining_m(position_m)
        elif self._tries % _TRIES_A_SIDE == 0:
            self._side = -self._side
        self._tries += 1
        return self._side

    def detour(self, position_m: Array, bearing_rad: float) -> None:
        length_m = min(_FIRST_DETOUR_M + _LONGER_EACH_TIME_M * (self._tries - 1), _LONGEST_DETOUR_M)
        self._detour_m = position_m + length_m * np.array([math.cos(bearing_rad), math.sin(bearing_rad)])

    def _remaining_m(self, position_m: Array) -> float:
        return math.dist(self.waypoints_m[self._next], position_m)
