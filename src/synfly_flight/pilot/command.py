"""What the pilot answers with."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from synfly_core import Array


class Mode(str, Enum):
    WAITING = "waiting"
    FLYING = "flying"
    BRAKING = "braking"
    SEARCHING = "searching"
    ARRIVED = "arrived"
    STUCK = "stuck"


class Fault(str, Enum):
    """Each brakes the vehicle until its cause is gone. The value is the reason that users read."""

    CLOCK_JUMPED = "the clock jumped"
    ODOMETRY_MISSING = "odometry is missing"
    ODOMETRY_LATE = "odometry is late, or stamped by another clock"
    ODOMETRY_INVALID = "odometry holds NaN or impossible values"
    ODOMETRY_OPTICAL = "odometry's pose is on optical or other turned axes: it must be the body's, with z up"
    ODOMETRY_DISAGREES = "odometry's pose moves far less than its twist says"
    ODOMETRY_JUMPED = "odometry jumped"
    IMAGE_MISSING = "images are missing"
    IMAGE_LATE = "images are late, or stamped by another clock"
    IMAGE_UNDECODABLE = "the image cannot be decoded"
    IMAGE_BLACK = "the image is black"
    IMAGE_SATURATED = "the image is saturated"
    IMAGE_FROZEN = "the image is frozen, or repeats, while the vehicle moves"
    UNCALIBRATED = "the camera has no usable calibration"
    INFERENCE_FAILED = "inference failed"
    INFERENCE_SLOW = "inference is too slow"

    def explained(self, detail: str) -> str:
        return f"{self.value} ({detail})" if detail else self.value


@dataclass(frozen=True)
class Decision:
    """With neither a primitive nor a velocity, the vehicle brakes and holds."""

    mode: Mode
    reason: str
    yaw_rad: float | None = None  # None keeps the last
    primitive: int | None = None
    climb_mps: float = 0.0
    velocity_world_mps: Array | None = None  # x and y


@dataclass(frozen=True)
class Setpoint:
    acceleration_world_mps2: Array  # x and y
    altitude_m: float
    yaw_rad: float
    climb_mps: float = 0.0  # how fast `altitude_m` is changing


@dataclass(frozen=True)
class Command:
    mode: Mode
    reason: str
    setpoint: Setpoint | None  # None until odometry has given an altitude to hold
    primitive: int | None = None
    fault: Fault | None = None

    @property
    def acceleration_world_mps2(self) -> Array:
        return self.setpoint.acceleration_world_mps2 if self.setpoint else np.zeros(2)
