"""Which goals reach the pilot: only those in the odometry's frame, and made since the last break in the flight."""

import math

import numpy as np

from synfly_core import Array, InputError
from synfly_flight.events import FollowGoal, Goal
from synfly_flight.pilot.pilot import Pilot

_CLOCK_SLACK_S = 0.5  # RViz may run on another computer
_STALL_S = 1.0
_RESTARTED = "the estimator restarted, so the goal would now mean another place: send a new one"
_STALLED = "avoid stalled, and may have missed the end of the engagement: send a new one"
_SAME_COPY_S, _SLOWEST_REPEAT_S = 0.01, 15.0


class _Repeats:
    """Notices a publisher that sends one goal over and over, each time with a fresh stamp."""

    def __init__(self) -> None:
        self._waypoints_m: Array | None = None
        self._came_s, self._period_s = -math.inf, 0.0

    def goes_on(self, now_s: float, waypoints_m: Array) -> bool:
        gap_s, same = abs(now_s - self._came_s), np.array_equal(waypoints_m, np.asarray(self._waypoints_m))
        if same and gap_s < _SAME_COPY_S:
            return True
        in_step = same and self._period_s > 0 and gap_s < max(3 * self._period_s, _CLOCK_SLACK_S)
        self._period_s = gap_s if same and gap_s < _SLOWEST_REPEAT_S else 0.0
        self._waypoints_m, self._came_s = waypoints_m, now_s
        return in_step


class GoalGate:
    def __init__(self, pilot: Pilot) -> None:
        self._pilot = pilot
        self.world_frame: str | None = None
        self._waiting: Goal | FollowGoal | None = None  # for the first odometry to name the world
        self._engaged: bool | None = None
        self._now_s: float | None = None
        self._break_s, self._break = -math.inf, ""  # when the last break was, and why older goals are refused
        self._last_s = -math.inf  # the stamp of the last goal, flown or not
        self._old_s = -math.inf
        self._repeats = _Repeats()
        self._world_is_new = False  # to whoever sent the last goal

    def on_time(self, now_s: float) -> None:
        last_s, self._now_s = self._now_s, now_s
        if self._engaged and last_s is not None and now_s - last_s > _STALL_S:
            self._drop(now_s, _STALLED)

    def on_engaged(self, now_s: float, engaged: bool) -> None:
        if engaged != self._engaged:
            self._engaged = engaged
            self._mark_break(now_s, "it is stamped before this engagement: send a new one")
        self._pilot.set_engaged(engaged)

    def on_restart(self, now_s: float) -> None:
        self._world_is_new = True
        self._drop(now_s, _RESTARTED)

    def on_world_frame(self, now_s: float, frame: str) -> None:
        if self.world_frame not in (None, frame):
            self._world_is_new = True
            self._drop(now_s, f"odometry changed its frame from '{self.world_frame}' to '{frame}'")
        self.world_frame, waiting, self._waiting = frame, self._waiting, None
        if waiting is not None:
            self.on_goal(now_s, waiting)

    def on_goal(self, now_s: float, goal: Goal | FollowGoal) -> None:
        # A goal that had no stamp is as old as its arrival here, even if it had to wait for odometry.
        self._last_s = now_s if goal.time_s is None else goal.time_s
        if self.world_frame is None:
            self._waiting = goal
            return
        repeated = isinstance(goal, Goal) and self._repeats.goes_on(now_s, goal.waypoints_m)
        self._world_is_new &= repeated
        try:
            if self._last_s == self._old_s or self._last_s < min(self._break_s, now_s) - _CLOCK_SLACK_S:
                raise InputError(self._break)
            if foreign := goal.frames - {"", self.world_frame}:
                raise InputError(f"it is in frame '{min(foreign)}', and odometry is in '{self.world_frame}'")
            if self._world_is_new:
                raise InputError(_RESTARTED)
            if isinstance(goal, FollowGoal):
                self._pilot.follow(now_s, goal.position_m, goal.yaw_rad, goal.distance_m)
            else:
                self._pilot.set_goal(goal.waypoints_m)
        except InputError as error:
            self.refuse(str(error))

    def refuse(self, reason: str) -> None:
        self._waiting = None
        self._pilot.refuse_goal(reason)

    def _drop(self, now_s: float, reason: str) -> None:
        self._mark_break(now_s, reason)
        if self._pilot.has_goal:
            self._pilot.refuse_goal(reason)

    def _mark_break(self, now_s: float, reason: str) -> None:
        self._break_s, self._break, self._old_s, self._waiting = now_s, reason, self._last_s, None
