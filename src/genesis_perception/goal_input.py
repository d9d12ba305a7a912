"""Which goals reach the pilot: only those in the odometry's frame, and made since the vehicle was engaged."""

import math
from typing import Any

import numpy as np

from motion_primitives import Pilot
from synfly_core import InputError
from synfly_core.frames import yaw_of
from synfly_io.motion_messages import frame_of, rotation_of, time_of

_CLOCK_SLACK_S = 0.5  # RViz may run on another computer


class GoalInput:
    def __init__(self, pilot: Pilot, follow_distance_m: float = 0.0) -> None:
        self._pilot, self._follow_distance_m = pilot, follow_distance_m
        self.world_frame: str | None = None
        self._waiting: Any = None  # for the first odometry to name the world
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

    def on_goal(self, now_s: float, goal: Any) -> None:
        self._last_s = time_of(goal, now_s)
        if self.world_frame is None:
            self._waiting = goal
            return
        poses = getattr(goal, "poses", [goal])  # a Path, or a PoseStamped
        try:
            if self._last_s == self._old_s or self._last_s < min(self._engaged_s, now_s) - _CLOCK_SLACK_S:
                raise InputError("it is stamped before this engagement: send a new one")
            if foreign := {frame_of(part) for part in (goal, *poses)} - {"", self.world_frame}:
                raise InputError(f"it is in frame '{min(foreign)}', and odometry is in '{self.world_frame}'")
            waypoints_m = np.array([(part.pose.position.x, part.pose.position.y) for part in poses])
            if self._follow_distance_m and hasattr(goal, "pose"):
                self._pilot.follow(
                    now_s, waypoints_m[0], yaw_of(rotation_of(goal.pose.orientation)), self._follow_distance_m
                )
            else:
                self._pilot.set_goal(waypoints_m)
        except InputError as error:
            self._pilot.refuse_goal(str(error))
