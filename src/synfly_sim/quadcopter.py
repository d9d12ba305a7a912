"""A quadcopter and its flight controller: it tilts to accelerate, lags, and meets drag, wind and thrust error."""

import math

import numpy as np

from motion_primitives.stopping import limited
from synfly_core import Array
from synfly_core.frames import GRAVITY_MPS2, IDENTITY, ORIGIN, rotation_from_rpy, wrap_angle
from synfly_core.state import VehicleState
from synfly_flight import Target

_GRAVITY = np.array([0.0, 0.0, GRAVITY_MPS2])
# The velocity loop's gains for x, y and z are PX4's defaults.
VELOCITY_GAIN_PER_S, _INTEGRAL_PER_S2 = np.array([1.8, 1.8, 4.0]), np.array([0.4, 0.4, 2.0])
_MAX_ACCELERATION_MPS2 = 7.0
_YAW_GAIN_PER_S, _MAX_YAW_RATE_RADPS = 4.0, 2.0
_GUST_S = 2.0


class VelocityLoop:
    """A flight controller's: the acceleration is fed forward, and the velocity's error is closed."""

    def __init__(self, integral_mps2: Array = ORIGIN) -> None:
        self._integral_mps2 = integral_mps2

    def acceleration_mps2(self, target: Target, velocity_mps: Array, step_s: float) -> Array:
        error = target.velocity_world_mps - velocity_mps
        self._integral_mps2 = self._integral_mps2 + _INTEGRAL_PER_S2 * error * step_s
        wanted = target.acceleration_world_mps2 + VELOCITY_GAIN_PER_S * error + self._integral_mps2
        return limited(wanted, _MAX_ACCELERATION_MPS2)


def yaw_rate_radps(target: Target, yaw_rad: float) -> float:
    return min(max(_YAW_GAIN_PER_S * wrap_angle(target.yaw_rad - yaw_rad), -_MAX_YAW_RATE_RADPS), _MAX_YAW_RATE_RADPS)


class Quadcopter:
    def __init__(self, position_m: Array, rng: np.random.Generator) -> None:
        self._rng = rng
        self._lag_s = rng.uniform(0.08, 0.16)
        self._drag_per_s = rng.uniform(0.05, 0.25)
        self._thrust_gain = rng.uniform(0.93, 1.07)
        self._wind_mps = np.append(limited(rng.normal(0, 1.2, 2), 3.0), 0.0)
        self._gust_mps = np.zeros(3)
        # It starts in a settled hover, leaning into the wind.
        self._thrust_mps2 = _GRAVITY - self._drag_per_s * self._wind_mps
        self._loop = VelocityLoop(self._thrust_mps2 / self._thrust_gain - _GRAVITY)
        self._yaw_rad = 0.0
        self.state = VehicleState(0.0, position_m, IDENTITY, np.zeros(3))

    def step(self, target: Target, step_s: float) -> None:
        state = self.state
        wanted = self._loop.acceleration_mps2(target, state.velocity_world_mps, step_s)
        self._thrust_mps2 += (self._thrust_gain * (wanted + _GRAVITY) - self._thrust_mps2) * (step_s / self._lag_s)
        self._gust_mps += self._rng.normal(0, 0.5 * math.sqrt(2 * step_s / _GUST_S), 3) - self._gust_mps * (
            step_s / _GUST_S
        )
        airspeed = state.velocity_world_mps - self._wind_mps - self._gust_mps
        acceleration = self._thrust_mps2 - _GRAVITY - self._drag_per_s * airspeed
        velocity = state.velocity_world_mps + acceleration * step_s
        position = state.position_m + (state.velocity_world_mps + velocity) * (step_s / 2)
        self._yaw_rad += yaw_rate_radps(target, self._yaw_rad) * step_s
        self.state = VehicleState(state.time_s + step_s, position, self._attitude(), velocity, acceleration)

    def _attitude(self) -> Array:
        """The body's z lies along the thrust."""
        cos, sin = math.cos(self._yaw_rad), math.sin(self._yaw_rad)
        x, y, z = self._thrust_mps2.tolist()
        forward, left = cos * x + sin * y, cos * y - sin * x
        return rotation_from_rpy(math.atan2(-left, math.hypot(forward, z)), math.atan2(forward, z), self._yaw_rad)
