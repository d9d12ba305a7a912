"""The `autopilot` node's decisions: when it is engaged, and what the controller is sent. It needs no ROS."""

import math

import numpy as np

from synfly_core.state import StateHistory, VehicleState
from synfly_flight import Guard, Setpoint, Target
from synfly_flight.links.link import Link
from synfly_flight.safety.alignment import Alignment
from synfly_ros.runtime.parameters import AutopilotParameters

_STOPS_SENT = 3  # a datagram can be lost


class Supervisor:
    def __init__(self, link: Link, settings: AutopilotParameters) -> None:
        self._link, self._settings, self._history = link, settings, StateHistory()
        self.alignment = Alignment(settings.timeout_s) if settings.odometry_source == "estimator" else None
        self._guard: Guard | None = None
        self._state_s = -math.inf
        self.reason = "starting"
        self.troubled = False

    @property
    def engaged(self) -> bool:
        return self._guard is not None

    def on_setpoint(self, now_s: float, time_s: float, setpoint: Setpoint) -> None:
        """A setpoint is stamped as its image, so one that is twice the time-out old was held up on its way."""
        if self._guard and abs(now_s - time_s) <= 2 * self._settings.timeout_s:
            self._guard.accept(now_s, self.alignment.to_controller(setpoint) if self.alignment else setpoint)

    def on_estimate(self, now_s: float, estimate: VehicleState) -> None:
        if self.alignment and (controller := self._history.at(estimate.time_s)):
            self.alignment.observe(now_s, estimate, controller)

    def listen(self, now_s: float) -> list[VehicleState]:
        """Take in the controller's news, and return its sound new states."""
        states = [state for state in self._link.poll(now_s) if state.valid]
        for state in states:
            self._history.add(state)
            if abs(now_s - state.time_s) <= self._settings.timeout_s:
                self._state_s = now_s
        return states

    def act(self, now_s: float, veto: str = "") -> None:
        status, state = self._link.status, self._history.newest
        unfit, blind = status.unfit(now_s), abs(now_s - self._state_s) > self._settings.timeout_s
        waiting = "passive" if self._settings.passive else status.not_handed_over()
        self.troubled = bool(unfit or blind or veto)
        if unfit or waiting or blind or state is None:
            lost = "the controller sends no position" if blind else ""
            self.reason = f"not engaged: {unfit or lost or veto or waiting}"
            if self._guard and not waiting:
                self.stop(now_s)
            self._guard = None
            # ArduCopter gets nothing here, since a setpoint would take over its Guided take-off.
            if state and status.needs_stream and not (unfit or blind or self._settings.passive):
                self._link.send(now_s, _standstill(state))
            return
        self._guard = self._guard or Guard(self._settings, state)
        target = self._guard.target(now_s, state, veto or (self.alignment.veto(now_s) if self.alignment else ""))
        self._link.send(now_s, target)
        self.troubled = bool(target.holding)
        self.reason = f"holding: {target.holding}" if target.holding else "engaged: following avoid"

    def stop(self, now_s: float) -> None:
        """Let go, with a stop as the last word, so that nothing flies on until the controller's own time-out."""
        if self._guard and self._history.newest:
            for _ in range(_STOPS_SENT):
                self._link.send(now_s, _standstill(self._history.newest))
        self._guard = None


def _standstill(state: VehicleState) -> Target:
    return Target(np.zeros(3), np.zeros(3), state.yaw_rad)
