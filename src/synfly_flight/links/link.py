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

NOT_VALID = "the controller says that its estimate is not valid"
DEAD_RECKONING = "the controller has lost its source of position"
_SILENT_S = 2.5  # PX4's heartbeat comes once a second
_CLOCK_WINDOW_S = 2.0
_ATTITUDE_FRESH_S = 0.15
_STALL_S, _BACKLOG_S = 0.25, 0.05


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
    parameters_read: bool = False  # all that matter to engagement, as far as the firmware has them
    unsound: str = ""  # why its estimate must not be flown by
    resets: int = 0  # of its estimate, since it was first heard
    _reset_counter: object = None

    def unheard(self, now_s: float) -> str:
        """What must yet be heard of this controller before it is sent anything."""
        if abs(now_s - self.heard_s) > _SILENT_S:
            return self.silence
        if self.timeout_parameter not in self.parameters:
            return f"{self.timeout_parameter} is not known yet"
        return "" if self.parameters_read else "the controller's parameters are still being read"

    def count_resets(self, counter: object) -> None:
        """`counter` is whatever the controller changes at each reset."""
        self.resets += self._reset_counter not in (None, counter)
        self._reset_counter = counter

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

    def __init__(self, status: Status) -> None:
        self._status, self._controller_s = status, -math.inf
        self._taken_s: float | None = None
        self._stalled_s = -math.inf
        self._offsets: deque[tuple[float, float]] = deque()  # when, and our time less the controller's
        self._attitude: tuple[float, Array] | None = None
        self._states: list[VehicleState] = []

    def attitude(self, controller_s: float, ned_from_body: Array) -> None:
        self._attitude = controller_s, swap_ned_attitude(ned_from_body)

    def position(
        self, now_s: float, controller_s: float, position_ned_m: ArrayLike, velocity_ned_mps: ArrayLike
    ) -> None:
        self._status.resets += controller_s < self._controller_s - _CLOCK_WINDOW_S  # it has rebooted
        self._controller_s = controller_s
        # The quickest message of late gives the offset, which so follows drift, a reboot, or a jump of either clock.
        while self._offsets and not 0 <= now_s - self._offsets[0][0] <= _CLOCK_WINDOW_S:
            self._offsets.popleft()
        self._offsets.append((now_s, now_s - controller_s))
        time_s = controller_s + min(offset for _, offset in self._offsets)
        if self._attitude and abs(controller_s - self._attitude[0]) < _ATTITUDE_FRESH_S:
            self._states.append(
                VehicleState(time_s, swap_ned(position_ned_m), self._attitude[1], swap_ned(velocity_ned_mps))
            )

    def take(self, now_s: float) -> list[VehicleState]:
        """What piled up while the caller stalled is dropped, since it would pass for new."""
        if self._taken_s is not None and abs(now_s - self._taken_s) > _STALL_S:
            self._stalled_s = now_s
        states, self._states, self._taken_s = self._states, [], now_s
        return [] if abs(now_s - self._stalled_s) < _BACKLOG_S else states
