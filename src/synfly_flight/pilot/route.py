"""Where to head: the user's waypoints, and detours around what stopped the vehicle."""

import math
from collections import deque

import numpy as np

from synfly_core import Array
from synfly_flight.safety.jumps import Jump

_PASS_M = 1.5  # a waypoint before the last is passed this closely
_DETOUR_PASS_M = 1.5
_FIRST_DETOUR_M, _LONGER_EACH_TIME_M, _LONGEST_DETOUR_M = 3.0, 0.75, 6.0
_GAINED_M, _ASIDE_M = 2.0, 3.5
_BACKWARDS = -0.3  # the cosine between a detour and the way to the waypoint
_TRIES_A_SIDE = 8


class Route:
    def __init__(self, waypoints_m: Array) -> None:
        self.given_m = self.waypoints_m = waypoints_m
        self.arrived = False
        self._next = 0
        self._detours_m: list[Array] = []
        self._stuck_at_m = math.inf  # from the waypoint
        self._searched_m = waypoints_m[0, :2]
        self._got_away = False  # from where it last searched
        self._tries = 0
        self._side = 0
        self._dead_ends_m: deque[Array] = deque(maxlen=_TRIES_A_SIDE)

    @property
    def waypoint_m(self) -> Array:
        """The next one."""
        return np.asarray(self.waypoints_m[self._next])

    @property
    def detouring(self) -> bool:
        return bool(self._detours_m)

    @property
    def shunned_m(self) -> Array:
        """Places (n, 2) that the vehicle had to turn back from."""
        return np.reshape(self._dead_ends_m if self._tries else [], (-1, 2))

    def move(self, goal_m: Array) -> None:
        """The one waypoint has moved. A detour under way is kept."""
        self._detours_m = [] if self.arrived else self._detours_m
        self.waypoints_m, self._next, self.arrived = goal_m[None], 0, False

    def carry(self, jump: Jump) -> None:
        """Keep to the same places, under their new numbers."""
        heights_m = np.where(self.waypoints_m[:, 2] == 0, 0, self.waypoints_m[:, 2] + jump.shift_m[2])
        self.waypoints_m = np.column_stack([jump.carried(self.waypoints_m[:, :2]), heights_m])
        self._searched_m = jump.carried(self._searched_m)
        self._detours_m = list(map(jump.carried, self._detours_m))
        self._dead_ends_m = deque(map(jump.carried, self._dead_ends_m), _TRIES_A_SIDE)

    def aim_m(self, position_m: Array, arrival_m: float, at_height: bool = True) -> Array:
        """Tick off what has been reached, and return the point to head for."""
        last = len(self.waypoints_m) - 1
        while at_height and self._next < last and self._remaining_m(position_m) < _PASS_M:
            self._next, self._tries, self._detours_m = self._next + 1, 0, []
        if at_height and self._next == last and self._remaining_m(position_m) < arrival_m:
            self.arrived = True
        if self._remaining_m(position_m) < self._stuck_at_m - _GAINED_M:
            self._tries = 0
        self._got_away |= math.dist(position_m, self._searched_m) >= _DETOUR_PASS_M
        if self._detours_m and math.dist(self._detours_m[0], position_m) < _DETOUR_PASS_M:
            del self._detours_m[0]
        return np.asarray(self._detours_m[0] if self._detours_m else self.waypoint_m[:2])

    def side_to_search(self, position_m: Array, freer_side: int) -> int:
        """+1 for left or -1 for right. One side is kept until the obstacle is passed, or the vehicle would dither."""
        if self._tries == 0:
            self._dead_ends_m.clear()
            self._side, self._stuck_at_m = freer_side, self._remaining_m(position_m)
        elif not self._got_away:
            return self._side
        elif self._tries % _TRIES_A_SIDE == 0 or math.dist(position_m, self._searched_m) < _DETOUR_PASS_M:
            self._side = -self._side  # this side is a long way round, or led straight back here
        self._tries, self._searched_m, self._got_away = self._tries + 1, position_m, False
        return self._side

    def detour(self, position_m: Array, bearing_rad: float) -> None:
        length_m = min(_FIRST_DETOUR_M + _LONGER_EACH_TIME_M * (self._tries - 1), _LONGEST_DETOUR_M)
        way = np.array([math.cos(bearing_rad), math.sin(bearing_rad)])
        self._detours_m = [position_m + length_m * way]
        onward = (self.waypoint_m[:2] - position_m) / max(self._remaining_m(position_m), 1e-6)
        if way @ onward < _BACKWARDS:
            # Out of a dead end, and then aside, or the way to the goal would lead straight back in.
            self._dead_ends_m.append(position_m)
            left = np.array([-onward[1], onward[0]])
            side = math.copysign(1, way @ left) if abs(way @ left) > 0.3 else self._side
            retreat_m = position_m + (length_m + _DETOUR_PASS_M) * way
            self._detours_m = [retreat_m, retreat_m + side * _ASIDE_M * left]

    def _remaining_m(self, position_m: Array) -> float:
        return math.dist(self.waypoint_m[:2], position_m)
