"""Which goals reach the pilot: only those in the odometry's frame, and made since the vehicle was engaged."""

import math

from synfly_core import InputError
from synfly_flight.events import FollowGoal, Goal
from synfly_flight.pilot.pilot import Pilot

_CLOCK_SLACK_S = 0.5  # RViz may run on another computer


class GoalGate:
    def __init__(self, pilot: Pilot) -> None:
        self._pilot = pilot
        self.world_frame: str | None = None
        self._waiting: Goal | FollowGoal | None = None  # for the first odometry to name the world
        self._engaged: bool | None = None
        self._engaged_s = -math.inf
        self._last_s = -math.inf  # the stamp of the last goal, flown or not
        self._old_s = -math.inf

    def on_engaged(self, now_s: float, engaged: bool) -> None:
        if engaged != self._engaged:
            self._engaged, self._engaged_s, self._old_s, self._waiting = engaged, now_s, self._last_s, None
        self._pilot.set_engaged(engaged)

    def on_world_frame(self, now_s: float, frame: str) -> None:
        if self.world_frame not in (None, frame):
            self._pilot.refuse_goal(f"odometry changed its frame from '{self.world_frame}' to '{frame}'")
        self.world_frame, waiting, self._waiting = frame, self._waiting, None
        if waiting is not None:
            self.on_goal(now_s, waiting)

    def on_goal(self, now_s: float, goal: Goal | FollowGoal) -> None:
        # A goal that had no stamp is as old as its arrival here, even if it had to wait for odometry.
        self._last_s = now_s if goal.time_s is None else goal.time_s
        if self.world_frame is None:
            self._waiting = goal
            return
        try:
            if self._last_s == self._old_s or self._last_s < min(self._engaged_s, now_s) - _CLOCK_SLACK_S:
                raise InputError("it is stamped before this engagement: send a new one")
            if foreign := goal.frames - {"", self.world_frame}:
                raise InputError(f"it is in frame '{min(foreign)}', and odometry is in '{self.world_frame}'")
            if isinstance(goal, FollowGoal):
                self._pilot.follow(now_s, goal.position_m, goal.yaw_rad, goal.distance_m)
            else:
                self._pilot.set_goal(goal.waypoints_m)
        except InputError as error:
            self.refuse(str(error))

    def refuse(self, reason: str) -> None:
        self._waiting = None
        self._pilot.refuse_goal(reason)
