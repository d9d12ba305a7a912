"""What every link offers the `autopilot` node. None can arm, change a mode or set a parameter."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Protocol

from numpy.typing import ArrayLike

from synfly_core import Array
from synfly_core.frames import swap_ned, swap_ned_attitude
from synfly_core.state import VehicleState
from synfly_flight.safety.guard import Target

MAX_SETPOINT_TIMEOUT_S = 0.5
_SILENT_S = 2.5  # PX4's heartbeat comes once a second
_CLOCK_WINDOW_S = 2.0
_ATTITUDE_FRESH_S = 0.15


@dataclass
class Status:
    """What the controller last said of itself."""

    silence: str  # what to tell the user while it says nothing
    name: str = ""
    mode_name: str = ""  # the mode in which it follows setpoints
    needs_stream: bool = False  # before that mode can be entered
    timeout_parameter: str = ""
    heard_s: float = -math.inf
    armed: bool = False
    in_air: bool = False  # and done with take-off
    in_mode: bool = False
    parameters: dict[str, float] = field(default_factory=dict)

    def unfit(self, now_s: float) -> str:
        """Why this controller must not be sent anything, if so."""
        if abs(now_s - self.heard_s) > _SILENT_S:
            return self.silence
        timeout_s = self.parameters.get(self.timeout_parameter)
        if timeout_s is None:
            return f"{self.timeout_parameter} is not known yet"
        if not timeout_s <= MAX_SETPOINT_TIMEOUT_S:
            return (
                f"{self.timeout_parameter} is {timeout_s:g} s, and the last setpoint would fly that long if this "
                f"computer died: set it to {MAX_SETPOINT_TIMEOUT_S:g} or less"
            )
        return ""

    def not_handed_over(self) -> str:
        """What the pilot has yet to do, if anything."""
        steps = {"not armed": self.armed, "not airborne": self.in_air, f"not in {self.mode_name} mode": self.in_mode}
        return next((missing for missing, done in steps.items() if not done), "")


class Link(Protocol):
    status: Status

    def poll(self, now_s: float) -> list[VehicleState]:
        """Take in what has come. Returns the new states, east-north-up and on the caller's clock."""

    def send(self, now_s: float, target: Target) -> None: ...

    def close(self) -> None: ...


class StateAssembler:
    """Joins a controller's attitude and position into states, and moves them from its clock to ours."""

    def __init__(self) -> None:
        self._offsets: deque[tuple[float, float]] = deque()  # when, and our time less the controller's
        self._attitude: tuple[float, Array] | None = None
        self._states: list[VehicleState] = []

    def attitude(self, controller_s: float, ned_from_body: Array) -> None:
        self._attitude = controller_s, swap_ned_attitude(ned_from_body)

    def position(
        self, now_s: float, controller_s: float, position_ned_m: ArrayLike, velocity_ned_mps: ArrayLike
    ) -> None:
        # The quickest message of late gives the offset, which so follows drift, a reboot, or a jump of either clock.
        while self._offsets and not 0 <= now_s - self._offsets[0][0] <= _CLOCK_WINDOW_S:
            self._offsets.popleft()
        self._offsets.append((now_s, now_s - controller_s))
        time_s = controller_s + min(offset for _, offset in self._offsets)
        if self._attitude and abs(controller_s - self._attitude[0]) < _ATTITUDE_FRESH_S:
            self._states.append(
                VehicleState(time_s, swap_ned(position_ned_m), self._attitude[1], swap_ned(velocity_ned_mps))
            )

    def take(self) -> list[VehicleState]:
        states, self._states = self._states, []
        return states
