"""Decides whether the pilot's inputs can be trusted. Times come from the caller."""

import math
from dataclasses import replace

from synfly_core.state import StateHistory, VehicleState, is_optical
from synfly_core.twist import TwistCheck
from synfly_flight.pilot.command import Fault
from synfly_flight.safety.jumps import Jump, jump_between

_SETTLE_S = 0.5  # after a jump
_JOINED_S = 1.0  # across a longer silence, a restart near the old origin cannot be ruled out
_CLOCK_BACK_S, _CLOCK_FORWARD_S = 0.1, 5.0


class Watchdog:
    def __init__(self, timeout_s: float) -> None:
        self.history, self.twist = StateHistory(), TwistCheck()
        self._timeout_s = timeout_s
        self._now_s: float | None = None
        self._clock_jumped_s = self._odometry_jumped_s = -math.inf
        self._odometry_s = self._image_s = self._answer_s = -math.inf  # when each last came
        self._odometry_fault: Fault | None = None
        self._image_fault: tuple[Fault, str] | None = None

    def tick(self, now_s: float) -> float:
        """Note the time, and return how much has passed. Nothing timed before a jump of the clock counts after it."""
        elapsed_s, self._now_s = 0.0 if self._now_s is None else now_s - self._now_s, now_s
        if -_CLOCK_BACK_S <= elapsed_s <= _CLOCK_FORWARD_S:
            return max(elapsed_s, 0.0)
        self._clock_jumped_s = now_s
        self._odometry_jumped_s = self._odometry_s = self._image_s = self._answer_s = -math.inf
        return 0.0

    def odometry(self, now_s: float, state: VehicleState, child_frame: str) -> Jump | None:
        """Put a state in the history if it is sound, and return how the numbers jumped, if they did."""
        last = self.history.newest
        if not state.valid:
            self._odometry_fault = Fault.ODOMETRY_INVALID
        elif is_optical(child_frame, state):
            self._odometry_fault = Fault.ODOMETRY_OPTICAL
        elif abs(now_s - state.time_s) > self._timeout_s:
            self._odometry_fault = Fault.ODOMETRY_LATE
        elif last is None or state.time_s > last.time_s or last.time_s > now_s + self._timeout_s:
            return self._take(now_s, self.twist.mended(state))
        return None

    def _take(self, now_s: float, state: VehicleState) -> Jump | None:
        last, self._odometry_fault, self._odometry_s = self.history.newest, None, now_s
        if last is None:
            self.history.restart(state)
            return None
        elapsed_s = state.time_s - last.time_s
        # Across a jump of the clock nobody knows how long has passed, so the vehicle may have braked for any time.
        earlier = last if elapsed_s > 0 else replace(last, time_s=state.time_s - _CLOCK_FORWARD_S)
        jump = jump_between(earlier, state, self._timeout_s)
        if jump or not 0 < elapsed_s < _JOINED_S:
            self.history.restart(state)
        else:
            self.history.add(state)
        if jump:
            self._odometry_jumped_s = now_s
        return jump

    def image_arrived(self, now_s: float) -> None:
        if now_s - self._image_s > self._timeout_s and now_s - self._answer_s > self._timeout_s:
            self._image_fault = Fault.IMAGE_MISSING, ""  # until this one is answered
            self._answer_s = now_s
        self._image_s = now_s

    def image_answered(self, now_s: float, time_s: float, arrived_s: float, fault: Fault | None, detail: str) -> None:
        self._answer_s = now_s
        if fault is None and abs(now_s - time_s) > self._timeout_s:
            slow = now_s - arrived_s > abs(arrived_s - time_s)
            fault, detail = Fault.INFERENCE_SLOW if slow else Fault.IMAGE_LATE, f"by {now_s - time_s:.2f} s"
        self._image_fault = (fault, detail) if fault else None

    def has_odometry(self, now_s: float) -> bool:
        return self._odometry_fault is None and now_s - self._odometry_s <= self._timeout_s

    def faults(self, now_s: float) -> list[tuple[Fault, str]]:
        """Every present fault with its detail, the most basic first."""
        found = []
        if now_s - self._clock_jumped_s < _SETTLE_S:
            found.append((Fault.CLOCK_JUMPED, ""))
        if not self.has_odometry(now_s):
            found.append((self._odometry_fault or Fault.ODOMETRY_MISSING, ""))
        elif self.twist.pose_lags:
            found.append((Fault.ODOMETRY_DISAGREES, ""))
        elif now_s - self._odometry_jumped_s < _SETTLE_S:
            found.append((Fault.ODOMETRY_JUMPED, ""))
        # Both run out together when images stop; the network is to blame only if one came after its last answer.
        if now_s - self._answer_s > self._timeout_s or now_s - self._image_s > self._timeout_s:
            waiting = self._image_s > self._answer_s and now_s - self._image_s <= self._timeout_s
            found.append((Fault.INFERENCE_SLOW if waiting else Fault.IMAGE_MISSING, ""))
        elif self._image_fault:
            found.append(self._image_fault)
        return found
