"""The `autopilot` node's decisions: when it is engaged, and what the controller is sent."""

import math
from typing import Literal

import numpy as np

from synfly_core.state import StateHistory, VehicleState, is_optical
from synfly_core.twist import TwistCheck
from synfly_flight.links.controller_settings import broken_promises, findings
from synfly_flight.links.link import Link
from synfly_flight.pilot.command import Setpoint
from synfly_flight.safety.alignment import Alignment
from synfly_flight.safety.bounds import Bounds, GuardSettings
from synfly_flight.safety.guard import Guard, Target

_STOPS_SENT = 3  # a datagram can be lost
_BREAK_S = 0.5  # `engaged` is false for at least this long, so that `avoid` is sure to hear it and drop its goal

OdometrySource = Literal["controller", "estimator"]


class SupervisorSettings(GuardSettings):
    passive: bool = False
    odometry_source: OdometrySource = "controller"


class Supervisor:
    def __init__(self, link: Link, settings: SupervisorSettings) -> None:
        self._link, self._settings, self._history = link, settings, StateHistory()
        self._alignment = Alignment(settings.timeout_s) if settings.odometry_source == "estimator" else None
        self._twist = TwistCheck()
        self._guard: Guard | None = None
        self._bounds: Bounds | None = None
        self._by_hand = True  # whether the pilot has had the vehicle since the last engagement
        self._state_s = self._acted_s = self._break_s = -math.inf
        self._break, self._resets = "", 0
        self.engaged = self.troubled = False
        self.reason = "starting"
        self.unfit = ""  # why the controller must not be sent anything

    def interrupt(self, now_s: float, why: str) -> None:
        """End the engagement. The vehicle brakes, and flies again only to a new goal."""
        self._break_s, self._break, self.engaged = now_s, why, False

    def on_setpoint(self, now_s: float, time_s: float, setpoint: Setpoint) -> None:
        """A setpoint is stamped as its image, so one that is twice the time-out old was held up on its way."""
        if self._guard and self.engaged and abs(now_s - time_s) <= 2 * self._settings.timeout_s:
            self._guard.accept(now_s, self._alignment.to_controller(setpoint) if self._alignment else setpoint)

    def on_estimate(self, now_s: float, estimate: VehicleState) -> None:
        sound = estimate.valid and not is_optical("", estimate)
        if self._alignment and sound and (controller := self._history.at(estimate.time_s)):
            self._alignment.observe(now_s, self._twist.mended(estimate), controller)

    def listen(self, now_s: float) -> list[VehicleState]:
        """Take in the controller's news, and return its sound new states."""
        status = self._link.status
        states = [state for state in self._link.poll(now_s) if state.valid and not status.unsound]
        for state in states:
            self._history.add(state)
            if self._bounds:
                self._bounds.observe(state)
            if abs(now_s - state.time_s) <= self._settings.timeout_s:
                self._state_s = now_s
        if status.resets != self._resets:
            self._resets = status.resets
            self.interrupt(now_s, "the controller's estimate was reset")
            if self._bounds:
                self._bounds.on_reset(now_s)
        if self._bounds and self._bounds.lost and not status.armed:
            self._bounds = None
        return states

    def act(self, now_s: float, veto: str = "") -> None:
        status, state, settings = self._link.status, self._history.newest, self._settings
        if self._guard and abs(now_s - self._acted_s) > settings.timeout_s:
            self.interrupt(now_s, "the stream to the controller stalled")
        self._acted_s = now_s
        broken = findings(broken_promises(status.name, settings), status.parameters)
        self.unfit = status.unheard(now_s) or "; ".join(broken)
        silent = abs(now_s - self._state_s) > settings.timeout_s
        trouble = self.unfit or status.unsound or ("the controller sends no position" if silent else "")
        waiting = "passive" if settings.passive else status.not_handed_over()
        self._by_hand |= bool(waiting)
        if state and not (trouble or waiting):
            self._guide(now_s, state, veto)
            return
        self.reason, self.troubled = f"not engaged: {trouble or veto or waiting}", bool(trouble or veto)
        if self.engaged:
            self.interrupt(now_s, trouble or waiting)
        if not waiting:
            self.stop(now_s)
        self._guard = None
        # ArduCopter gets nothing here, since a setpoint would take over its Guided take-off.
        if state and status.needs_stream and not (trouble or settings.passive):
            self._link.send(now_s, _standstill(state))

    def stop(self, now_s: float) -> None:
        """Let go, with a stop as the last word, so that nothing flies on until the controller's own time-out."""
        if self._guard and self._history.newest:
            for _ in range(_STOPS_SENT):
                self._link.send(now_s, _standstill(self._history.newest))
        self._guard, self.engaged = None, False

    def _guide(self, now_s: float, state: VehicleState, veto: str) -> None:
        self._bounds = self._bounds or Bounds(self._settings, state)
        if self._by_hand:  # then the pilot chose this altitude
            self._bounds.altitude_m, self._by_hand = float(state.position_m[2]), False
        self._guard = self._guard or Guard(self._settings, state, self._bounds)
        self.engaged = abs(now_s - self._break_s) > _BREAK_S
        if not self.engaged:
            self._guard.forget_setpoint()
            veto = f"{self._break}, so the goal is dropped"
        target = self._guard.target(now_s, state, veto or (self._alignment.veto(now_s) if self._alignment else ""))
        self._link.send(now_s, target)
        self.troubled = bool(target.holding)
        self.reason = f"holding: {target.holding}" if target.holding else "engaged: following avoid"


def _standstill(state: VehicleState) -> Target:
    return Target(np.zeros(3), np.zeros(3), state.yaw_rad)
