"""The last guard before the flight controller. Like the pilot, it does no I/O and reads no clock.

A bare acceleration is open loop: it holds no altitude, caps no speed, and drifts with drag and wind. So the
guard sends the velocity that the acceleration implies with it, and the controller closes the loop.
"""

import math
from dataclasses import dataclass

import numpy as np

from motion_primitives.stopping import Stopper, limited
from synfly_core import Array
from synfly_core.state import VehicleState
from synfly_flight.pilot.command import Setpoint
from synfly_flight.safety.bounds import Bounds, GuardSettings

_LEAD_MPS = 0.4  # the implied velocity stays this close to the real one, so it cannot wind up
_CLIMB_PER_S, _MAX_CLIMB_MPS = 1.5, 0.7
_CLIMB_TO_BOUND_PER_S = 3.0
_STRAY_M = 0.25  # a setpoint this far past the floor or the ceiling was judged for another height
_REACTION_S = 0.3
_LONGEST_STEP_S = 0.1


@dataclass(frozen=True)
class Target:
    """For the flight controller, in its own world."""

    velocity_world_mps: Array
    acceleration_world_mps2: Array
    yaw_rad: float
    holding: str = ""  # why the guard has taken over, if it has


class Guard:
    """One engagement, from the controller's `state` at its start."""

    def __init__(self, settings: GuardSettings, state: VehicleState, bounds: Bounds | None = None) -> None:
        self._settings, self._stopper = settings, Stopper(settings.brake_mps2)
        self._bounds, self._time_s, self._last = bounds or Bounds(settings, state), state.time_s, state
        self._altitude_m, self._yaw_rad = float(state.position_m[2]), state.yaw_rad
        self._velocity_mps = state.velocity_world_mps[:2]
        self._setpoint: Setpoint | None = None
        self._setpoint_s = -math.inf

    def accept(self, now_s: float, setpoint: Setpoint) -> None:
        self._setpoint, self._setpoint_s = setpoint, now_s

    def forget_setpoint(self) -> None:
        self._setpoint = None

    def target(self, now_s: float, state: VehicleState, veto: str = "") -> Target:
        """Follow the setpoint, unless there is a `veto` or a reason of the guard's own to brake and hold."""
        settings, velocity = self._settings, state.velocity_world_mps[:2]
        step_s, self._time_s = min(max(now_s - self._time_s, 0.0), _LONGEST_STEP_S), now_s
        self._follow_resets(state)
        holding = veto or self._objection(now_s, state)
        if holding or self._setpoint is None:
            acceleration, climb_mps = self._stopper.hold(state.position_m[:2], velocity), 0.0
        else:
            self._stopper.release()
            acceleration = limited(self._setpoint.acceleration_world_mps2, settings.max_acceleration_mps2)
            self._altitude_m, self._yaw_rad = self._setpoint.altitude_m, self._setpoint.yaw_rad
            climb_mps = self._setpoint.climb_mps
        implied = velocity + limited(self._velocity_mps + acceleration * step_s - velocity, _LEAD_MPS)
        # Engaged above the cap, the vehicle comes down to it at the braking rate.
        cap_mps = max(settings.speed_cap_mps, math.hypot(*self._velocity_mps) - settings.brake_mps2 * step_s)
        self._velocity_mps = limited(implied, cap_mps)
        if (speed_mps := math.hypot(*self._velocity_mps)) > 0:
            ahead = self._velocity_mps / speed_mps
            room_mps2 = max(settings.speed_cap_mps - max(speed_mps, state.speed_mps), 0.0) / _REACTION_S
            acceleration = acceleration - ahead * max(float(acceleration @ ahead) - room_mps2, 0.0)
        wanted_mps = np.array([*self._velocity_mps, self._climb_mps(state.position_m[2], climb_mps)])
        return Target(wanted_mps, np.array([*acceleration, 0.0]), self._yaw_rad, holding)

    def _climb_mps(self, altitude_m: float, ahead_mps: float) -> float:
        """Towards the held altitude, which changes at `ahead_mps`, and never through the floor or the ceiling."""
        bounds_m = self._bounds.floor_m, self._bounds.ceiling_m
        least_mps, most_mps = (_CLIMB_TO_BOUND_PER_S * (bound_m - altitude_m) for bound_m in bounds_m)
        climb_mps = min(max(ahead_mps + _CLIMB_PER_S * (self._altitude_m - altitude_m), least_mps), most_mps)
        return min(max(climb_mps, -_MAX_CLIMB_MPS), _MAX_CLIMB_MPS)

    def _follow_resets(self, state: VehicleState) -> None:
        """When the controller's estimate jumps, the vehicle has not moved: what is held moves with the numbers."""
        last, self._last = self._last, state
        self._bounds.observe(state)
        if state.jumped_from(last):
            self._altitude_m += state.position_m[2] - last.position_m[2]
            self._yaw_rad, self._velocity_mps, self._setpoint = state.yaw_rad, state.velocity_world_mps[:2], None
            self._stopper.release()

    def _objection(self, now_s: float, state: VehicleState) -> str:
        setpoint, settings = self._setpoint, self._settings
        if setpoint is None or abs(now_s - self._setpoint_s) > settings.timeout_s:
            return "avoid is quiet"
        figures = *setpoint.acceleration_world_mps2, setpoint.altitude_m, setpoint.yaw_rad, setpoint.climb_mps
        if not math.isfinite(sum(figures)):
            return "the setpoint holds NaN"
        if setpoint.altitude_m < self._bounds.floor_m - _STRAY_M:
            return "the setpoint's altitude is under the floor"
        if setpoint.altitude_m > self._bounds.ceiling_m + _STRAY_M:
            return "the setpoint's altitude is over the ceiling"
        if self._bounds.lost:
            return "the fence's place was lost in a reset of the controller's estimate: land and disarm"
        velocity = state.velocity_world_mps[:2] + setpoint.acceleration_world_mps2 * _REACTION_S
        stop_m = state.position_m[:2] + velocity * (_REACTION_S + math.hypot(*velocity) / (2 * settings.brake_mps2))
        return "at the fence" if self._bounds.crosses_fence(state.position_m[:2], stop_m) else ""
