"""Where the guard lets the vehicle go: inside a fence, and between a floor and a ceiling."""

import math

import numpy as np
from pydantic import Field

from synfly_core import Array
from synfly_core.state import VehicleState
from synfly_flight.safety.limits import Limits

_MEASURED_S = 1.0  # across a longer silence, a jump of the estimate cannot be told from flight


class GuardSettings(Limits):
    fence_radius_m: float = Field(default=0.0, ge=0)  # around the place of the first engagement; 0 is no fence


class Bounds:
    """They are in the controller's world, and outlast an engagement."""

    def __init__(self, settings: GuardSettings, state: VehicleState) -> None:
        self._settings, self._last = settings, state
        self._centre_m, self.altitude_m = state.position_m[:2], float(state.position_m[2])
        self._unmeasured_s = -math.inf  # when the last long silence ended
        self.lost = False  # whether the fence's centre is

    @property
    def floor_m(self) -> float:
        return self.altitude_m - self._settings.floor_below_m

    @property
    def ceiling_m(self) -> float:
        return self.altitude_m + self._settings.ceiling_above_m

    def observe(self, state: VehicleState) -> None:
        """When the controller's estimate jumps, the vehicle has not moved, so the bounds move with the numbers."""
        last, self._last = self._last, state
        if abs(state.time_s - last.time_s) > _MEASURED_S:
            self._unmeasured_s = state.time_s
        elif state.jumped_from(last):
            shift_m = state.position_m - last.at(state.time_s).position_m
            self._centre_m, self.altitude_m = self._centre_m + shift_m[:2], self.altitude_m + shift_m[2]

    def on_reset(self, now_s: float) -> None:
        """The controller has said that its estimate was reset."""
        in_silence = abs(now_s - self._last.time_s) > _MEASURED_S or abs(now_s - self._unmeasured_s) < _MEASURED_S
        self.lost |= in_silence and self._settings.fence_radius_m > 0

    def crosses_fence(self, position_m: Array, stop_m: Array) -> bool:
        """Whether a stop there would be outside, and no nearer than the vehicle is now."""
        now_m, then_m = np.hypot(*(np.array([position_m, stop_m]) - self._centre_m).T)
        return bool(self._settings.fence_radius_m and then_m > max(self._settings.fence_radius_m, now_m + 0.02))
