"""Tells an estimator's small correction, across which places can be carried, from a start in a new world."""

import math
from dataclasses import dataclass

import numpy as np

from synfly_core import Array
from synfly_core.frames import wrap_angle, yaw_rotation
from synfly_core.state import VehicleState

_CORRECTION_M, _CORRECTION_RAD = 1.0, math.radians(30)


@dataclass(frozen=True)
class Jump:
    """The vehicle is at `after_m` in the new numbers, where it would have been at `before_m` in the old."""

    before_m: Array
    after_m: Array
    turn_rad: float
    restart: bool

    @property
    def shift_m(self) -> Array:
        return np.asarray(self.after_m - self.before_m)

    def carried(self, places_m: Array) -> Array:
        """The same places (..., 2) in the new numbers."""
        return np.asarray((places_m - self.before_m[:2]) @ yaw_rotation(self.turn_rad)[:2, :2].T + self.after_m[:2])


def jump_between(last: VehicleState, state: VehicleState, timeout_s: float) -> Jump | None:
    """None if a flight joins the two. Across a silence past `timeout_s`, that flight is a brake."""
    elapsed_s, turn_rad = max(state.time_s - last.time_s, 0.0), wrap_angle(state.yaw_rad - last.yaw_rad)
    silent = elapsed_s > timeout_s
    if not (silent or state.jumped_from(last)):
        return None
    before_m = _nearest_stop_m(last, state, elapsed_s) if silent else last.at(state.time_s).position_m
    restart = math.dist(before_m, state.position_m) > _CORRECTION_M or abs(turn_rad) > _CORRECTION_RAD
    if not (restart or state.jumped_from(last)):
        return None
    return Jump(before_m, state.position_m, turn_rad, restart)


def _nearest_stop_m(last: VehicleState, state: VehicleState, elapsed_s: float) -> Array:
    """Of the places that a straight brake may have reached, the nearest to the new state."""
    velocity_mps = last.velocity_world_mps * (1, 1, 0)
    flown_s = (state.position_m - last.position_m) @ velocity_mps / (last.speed_mps**2 + 1e-9)
    return np.asarray(last.position_m + velocity_mps * min(max(flown_s, 0.0), elapsed_s))
