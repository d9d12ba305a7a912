"""Turns a tracked drone into a goal at a set distance from it. It does no I/O and reads no clock."""

import math
from dataclasses import dataclass

import numpy as np

from mav_detector.tracker import Track
from synfly_core import Array
from synfly_core.state import VehicleState

_LEAST_STEADINESS = 0.78  # ten clear frames in a row, before the vehicle moves for a track: false alarms flicker
_HIDDEN_S = 0.7  # a leader may be behind a trunk this long
_LEAD_S = 0.8  # the pilot aims to stop at its goal, so a goal that did not run ahead would be trailed
_HEIGHT_SLACK_M = 0.3  # a leader bobs, and its measured height with it
_REFOUND_M, _REFOUND_MPS, _FARTHEST_REFOUND_M = 2.0, 3.0, 12.0


@dataclass(frozen=True)
class FollowingGoal:
    position_m: Array
    yaw_rad: float  # from there to the leader
    reason: str


class Follower:
    def __init__(self, distance_m: float) -> None:
        self._distance_m = distance_m
        self.leader: Track | None = None

    def forget(self) -> None:
        self.leader = None

    def goal(self, state: VehicleState, tracks: list[Track]) -> FollowingGoal | None:
        """None until there has been a leader. While that is lost, the goal is where the vehicle is."""
        here_m = state.position_m
        if not self._in_sight(state.time_s, tracks):
            seen = [track for track in tracks if track.steadiness >= _LEAST_STEADINESS]
            last_m = here_m if self.leader is None else self.leader.position_m
            nearest = min(seen, key=lambda track: math.dist(track.position_m, last_m), default=None)
            # Another drone, or a false alarm, must not lead the vehicle off.
            reach_m = (
                math.inf
                if self.leader is None
                else min(_REFOUND_M + _REFOUND_MPS * abs(state.time_s - self.leader.seen_s), _FARTHEST_REFOUND_M)
            )
            if nearest and math.dist(nearest.position_m, last_m) < reach_m:
                self.leader = nearest
        if self.leader is None:
            return None
        x, y, z = (self.leader.position_m - here_m).tolist()
        yaw_rad = math.atan2(y, x)
        if not self._in_sight(state.time_s, tracks):
            return FollowingGoal(here_m, yaw_rad, f"track {self.leader.id} is lost: holding")
        towards = np.array([math.cos(yaw_rad), math.sin(yaw_rad), 0.0])
        lead_m = float(np.clip(_LEAD_S * self.leader.velocity_mps @ towards, 0, self._distance_m / 2))
        # Too near, it waits: backing off would be flying blind.
        gap_m = max(math.hypot(x, y) + lead_m - self._distance_m, 0.0)
        rise_m = math.copysign(max(abs(z) - _HEIGHT_SLACK_M, 0.0), z)
        return FollowingGoal(here_m + gap_m * towards + (0, 0, rise_m), yaw_rad, f"following track {self.leader.id}")

    def _in_sight(self, time_s: float, tracks: list[Track]) -> bool:
        return any(track is self.leader and time_s - track.seen_s < _HIDDEN_S for track in tracks)
