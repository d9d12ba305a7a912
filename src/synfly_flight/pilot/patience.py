"""Notices when the vehicle gets nowhere on its way to one goal, and when to give up."""

import math

from synfly_core import Array
from synfly_core.frames import wrap_angle

_HELD_WITHIN_M, _BALKED_S = 0.5, 3.0
_EXCUSED_SHARE = 0.3  # of the time that a turn takes, since it may well lead somewhere
_GAINED_M = _NEW_GOAL_M = 1.0
_WEARS_THIN_S, _GIVES_UP_S = 4.0, 24.0
_RECOVERY_SHARE = 0.25  # of the time on new ground with a clear route
_CIRCLED_RAD, _CIRCLED_SHARE = math.radians(320), 4.0  # once the vehicle has been all round the goal
_SKIRTED_RAD, _SKIRTED_SHARE = math.pi, 2.0  # or half way round, however it has closed in meanwhile
_SQUARE_M, _OLD_GROUND_S, _MOST_SQUARES = 1.5, 6.0, 2000


class _Arc:
    """The span of the bearings that were added."""

    def __init__(self) -> None:
        self._least_rad, self._most_rad = math.inf, -math.inf

    @property
    def width_rad(self) -> float:
        return max(self._most_rad - self._least_rad, 0.0)

    def add(self, bearing_rad: float) -> None:
        self._least_rad, self._most_rad = min(self._least_rad, bearing_rad), max(self._most_rad, bearing_rad)


class Patience:
    def __init__(self, goal_m: Array) -> None:
        self._goal_m = goal_m[:2]
        self._time_s: float | None = None
        self._held_at_m: Array | None = None
        self._held_s = self._hopeless_s = 0.0
        self._nearest_m = math.inf  # to the goal
        self._entered_s: dict[tuple[int, int], float] = {}  # each square of ground, for the first time
        self._bearing_rad = 0.0  # from the goal, counted on past a full turn
        self._swept, self._ever_swept = _Arc(), _Arc()  # the first is since the vehicle last came nearer

    @property
    def spent(self) -> bool:
        return self._hopeless_s >= _GIVES_UP_S

    @property
    def wears_thin(self) -> bool:
        return self._hopeless_s >= _WEARS_THIN_S

    @property
    def has_circled(self) -> bool:
        return self._swept.width_rad > _CIRCLED_RAD

    def is_for(self, goal_m: Array) -> bool:
        """A goal may move a little and stay the same. But once it is given up, any other is tried afresh."""
        return math.dist(goal_m[:2], self._goal_m) <= (0.0 if self.spent else _NEW_GOAL_M)

    def balks(self, time_s: float, position_m: Array, excused: bool, doubtful: bool) -> bool:
        """True once each time that the vehicle has been held up too long.

        It is `excused` while it turns or waits, and `doubtful` is said of its route.
        """
        step_s, self._time_s = min(abs(time_s - (self._time_s or time_s)), 0.3), time_s
        self._note_place(position_m)
        if self.has_circled:
            self._hopeless_s += _CIRCLED_SHARE * step_s
        elif self._is_on_old_ground(time_s, position_m) or doubtful or self.spent:
            self._hopeless_s += step_s * (_SKIRTED_SHARE if self._ever_swept.width_rad > _SKIRTED_RAD else 1.0)
        else:
            self._hopeless_s = max(self._hopeless_s - _RECOVERY_SHARE * step_s, 0.0)
        if self._held_at_m is None or math.dist(position_m, self._held_at_m) > _HELD_WITHIN_M:
            self._held_at_m, self._held_s = position_m, 0.0
        self._held_s += step_s * (_EXCUSED_SHARE if excused else 1.0)
        if self._held_s < _BALKED_S or self.spent:
            return False
        self._held_s = 0.0
        return True

    def _note_place(self, position_m: Array) -> None:
        x, y = (position_m[:2] - self._goal_m).tolist()
        self._bearing_rad += wrap_angle(math.atan2(y, x) - self._bearing_rad)
        if math.hypot(x, y) < self._nearest_m - _GAINED_M:
            self._nearest_m, self._hopeless_s, self._swept = math.hypot(x, y), 0.0, _Arc()
        self._swept.add(self._bearing_rad)
        self._ever_swept.add(self._bearing_rad)

    def _is_on_old_ground(self, time_s: float, position_m: Array) -> bool:
        if len(self._entered_s) > _MOST_SQUARES:
            del self._entered_s[next(iter(self._entered_s))]
        square = int(position_m[0] // _SQUARE_M), int(position_m[1] // _SQUARE_M)
        return abs(time_s - self._entered_s.setdefault(square, time_s)) > _OLD_GROUND_S
