"""The drone that the pilot follows, and the yaw that keeps it in view."""

import math
from dataclasses import dataclass, replace

from motion_primitives.view import View
from synfly_core import Array
from synfly_core.frames import wrap_angle
from synfly_core.state import VehicleState
from synfly_flight.pilot.command import Decision, Mode

_FRESH_S = 0.5
_INSET_RAD = math.radians(15)


@dataclass(frozen=True)
class Leader:
    told_s: float
    position_m: Array  # x and y

    def is_fresh(self, now_s: float) -> bool:
        return abs(now_s - self.told_s) < _FRESH_S

    def kept_in_view(self, decision: Decision, state: VehicleState, view: View) -> Decision:
        """Yaw follows travel as far as the view allows, and at rest faces the leader. A search turns freely."""
        if decision.mode is Mode.SEARCHING or view.empty:
            return decision
        x, y = (self.position_m - state.position_m[:2]).tolist()
        bearing_rad, middle_rad = math.atan2(y, x), (view.left_rad + view.right_rad) / 2
        if decision.yaw_rad is None:  # while it brakes, the camera stays on what lies ahead
            return replace(decision, yaw_rad=bearing_rad - middle_rad) if state.speed_mps < 0.5 else decision
        slack_rad = max((view.left_rad - view.right_rad) / 2 - _INSET_RAD, 0.0)
        aside_rad = min(max(wrap_angle(bearing_rad - decision.yaw_rad) - middle_rad, -slack_rad), slack_rad)
        return replace(decision, yaw_rad=bearing_rad - middle_rad - aside_rad)
