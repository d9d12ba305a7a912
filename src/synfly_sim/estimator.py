"""What a visual-inertial estimator and an IMU would report of the true state."""

import math

import numpy as np

from synfly_core import Array
from synfly_core.frames import GRAVITY_MPS2, rotation_from_rpy
from synfly_core.state import VehicleState

_DRIFT_M_PER_ROOT_S = np.array([0.02, 0.02, 0.01])
_VELOCITY_ERROR_MPS, _ATTITUDE_ERROR_RAD = 0.04, math.radians(0.6)
_ERROR_MEMORY_S = 1.0
_VELOCITY_NOISE_MPS, _ACCELEROMETER_NOISE_MPS2 = 0.01, 0.3


class Estimator:
    """Its position drifts. Its velocity and attitude wander around the truth."""

    def __init__(self, rng: np.random.Generator, drift: float = 0.0) -> None:
        """`drift` adds that share of the way flown to the position's error, in one direction."""
        self._rng = rng
        self._drift_m = np.zeros(3)
        self._wander = rng.normal(size=6)
        way = self._wander[:3] * _DRIFT_M_PER_ROOT_S
        self._drift_per_m = drift * way / np.linalg.norm(way)

    def odometry(self, truth: VehicleState, step_s: float) -> VehicleState:
        noise = self._rng.normal(size=12)
        self._drift_m += _DRIFT_M_PER_ROOT_S * math.sqrt(step_s) * noise[:3]
        drift_mps = self._drift_per_m * truth.speed_mps
        self._drift_m += drift_mps * step_s
        self._wander += noise[3:9] * math.sqrt(2 * step_s / _ERROR_MEMORY_S) - self._wander * (step_s / _ERROR_MEMORY_S)
        return VehicleState(
            truth.time_s,
            truth.position_m + self._drift_m,
            truth.world_from_body @ rotation_from_rpy(*(_ATTITUDE_ERROR_RAD * self._wander[3:]).tolist()),
            truth.velocity_world_mps
            + drift_mps
            + _VELOCITY_ERROR_MPS * self._wander[:3]
            + _VELOCITY_NOISE_MPS * noise[9:],
        )

    def specific_force_body_mps2(self, truth: VehicleState) -> Array:
        force = (truth.acceleration_world_mps2 + np.array([0.0, 0.0, GRAVITY_MPS2])) @ truth.world_from_body
        return np.asarray(force + self._rng.normal(0, _ACCELEROMETER_NOISE_MPS2, 3))
