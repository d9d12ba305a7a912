"""Ties another estimator's world to the flight controller's. Each has an origin and a yaw of its own."""

import math

from synfly_core.frames import wrap_angle, yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight.pilot.command import Setpoint

_JUMP_RAD, _JUMP_M = math.radians(12), 0.25
_DISAGREE_MPS = 1.0
_SMOOTHING_S, _SETTLE_S = 1.0, 1.0


class Alignment:
    """Only yaw and height matter: no horizontal position is ever sent."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self.yaw_rad = self.height_m = math.nan
        self._seen_s = self._doubted_s = -math.inf
        self._doubt = ""

    def observe(self, now_s: float, estimate: VehicleState, controller: VehicleState) -> None:
        """Take both states of one moment."""
        if not estimate.valid or abs(now_s - estimate.time_s) > self._timeout_s:
            return
        yaw_rad, height_m = controller.yaw_rad - estimate.yaw_rad, controller.position_m[2] - estimate.position_m[2]
        share, self._seen_s = min(abs(now_s - self._seen_s) / _SMOOTHING_S, 1.0), now_s
        if math.isnan(self.yaw_rad):
            self.yaw_rad, self.height_m = yaw_rad, height_m
        turn_rad, climb_m = wrap_angle(yaw_rad - self.yaw_rad), height_m - self.height_m
        if abs(turn_rad) > _JUMP_RAD or abs(climb_m) > _JUMP_M:
            share = 1.0
            self._doubted_s, self._doubt = now_s, "the offset between the estimator and the controller jumped"
        self.yaw_rad, self.height_m = wrap_angle(self.yaw_rad + share * turn_rad), self.height_m + share * climb_m
        velocity_mps = yaw_rotation(self.yaw_rad) @ estimate.velocity_world_mps
        if math.dist(velocity_mps, controller.velocity_world_mps) > _DISAGREE_MPS:
            self._doubted_s, self._doubt = now_s, "the estimator and the controller disagree on velocity"

    def veto(self, now_s: float) -> str:
        if abs(now_s - self._seen_s) > self._timeout_s:
            return "the estimator's odometry is missing, late or NaN"
        return self._doubt if abs(now_s - self._doubted_s) < _SETTLE_S else ""

    def to_controller(self, setpoint: Setpoint) -> Setpoint:
        acceleration = yaw_rotation(self.yaw_rad)[:2, :2] @ setpoint.acceleration_world_mps2
        altitude_m, yaw_rad = setpoint.altitude_m + self.height_m, setpoint.yaw_rad + self.yaw_rad
        return Setpoint(acceleration, altitude_m, yaw_rad, setpoint.climb_mps)
