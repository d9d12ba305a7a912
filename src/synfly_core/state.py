"""The vehicle's state, and its recent past."""

import bisect
import math
from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from synfly_core.arrays import Array
from synfly_core.frames import GRAVITY_MPS2, ORIGIN, nearest_rotation, wrap_angle, yaw_of, yaw_rotation

_KEPT_S = 1.0
_SMOOTHING_S = 0.08
_IMU_FRESH_S = 0.1
_IMU_CHECK_S, _IMU_OFF_MPS2, _IMU_DOUBTED_S = 0.5, 1.2, 30.0
_MAX_SPEED_MPS = 100.0
_MOST_ROLL_SINE, _LEAST_TILT_COSINE = math.sin(math.radians(55)), math.cos(math.radians(75))
_JUMP_M, _JUMP_RAD = 0.3, 0.35
_MAX_ACCELERATION_MPS2, _MAX_YAW_RATE_RADPS = 5.0, 4.0


@dataclass(frozen=True)
class VehicleState:
    time_s: float
    position_m: Array
    world_from_body: Array
    velocity_world_mps: Array
    acceleration_world_mps2: Array = field(default_factory=lambda: np.zeros(3))

    @property
    def yaw_rad(self) -> float:
        return yaw_of(self.world_from_body)

    @property
    def speed_mps(self) -> float:
        """Horizontal."""
        return math.hypot(self.velocity_world_mps[0], self.velocity_world_mps[1])

    @property
    def valid(self) -> bool:
        total = self.time_s + self.position_m.sum() + self.world_from_body.sum()
        return math.isfinite(total) and math.hypot(*self.velocity_world_mps) < _MAX_SPEED_MPS

    def moved(self, yaw_rad: float, shift_m: Array) -> "VehicleState":
        """The same state in a world that is turned and shifted."""
        turn = yaw_rotation(yaw_rad)
        turned = (turn @ part for part in (self.world_from_body, self.velocity_world_mps, self.acceleration_world_mps2))
        return VehicleState(self.time_s, turn @ self.position_m + shift_m, *turned)

    def at(self, time_s: float) -> "VehicleState":
        """Carried on at its velocity, for an image that is a little newer than the odometry."""
        position_m = self.position_m + self.velocity_world_mps * (time_s - self.time_s)
        return replace(self, time_s=time_s, position_m=position_m)

    def in_level_frame(self) -> "VehicleState":
        """The same state in a world that is its own level frame: at the origin, and with no yaw."""
        return replace(self, position_m=ORIGIN).moved(-self.yaw_rad, ORIGIN)

    def jumped_from(self, earlier: "VehicleState") -> bool:
        """Whether no flight leads here from the earlier state."""
        elapsed_s = max(self.time_s - earlier.time_s, 0.0)
        travel = (self.velocity_world_mps + earlier.velocity_world_mps) * (elapsed_s / 2)
        x, y, z = (self.position_m - earlier.position_m - travel).tolist()
        return (
            math.hypot(x, y) > _JUMP_M + _MAX_ACCELERATION_MPS2 * elapsed_s**2
            or abs(z) > _JUMP_M + min(elapsed_s, 0.3)  # altitude is held, so even a long gap explains little
            or abs(wrap_angle(self.yaw_rad - earlier.yaw_rad)) > _JUMP_RAD + _MAX_YAW_RATE_RADPS * elapsed_s
        )


def is_optical(child_frame: str, state: VehicleState) -> bool:
    """Whether a pose is on a camera's axes, or a turned IMU's. No multicopter flies on its side or its nose."""
    _, left, up = state.world_from_body[2].tolist()
    return "optical" in child_frame or abs(left) > _MOST_ROLL_SINE or up < _LEAST_TILT_COSINE


class StateHistory:
    """The last second of states. Their acceleration comes from a sound IMU, or else from the velocity."""

    def __init__(self) -> None:
        self._states: deque[VehicleState] = deque(maxlen=2000)
        self._imu_time_s = -math.inf
        self._imu_world_mps2 = np.zeros(3)
        self._imu_error_mps2, self._imu_doubted_s = np.zeros(3), -math.inf  # against the velocity's own change
        self.epoch = 0  # rises at every restart, so that nothing is matched across one

    @property
    def newest(self) -> VehicleState | None:
        return self._states[-1] if self._states else None

    def restart(self, state: VehicleState) -> None:
        """Forget a past that no longer joins up with this state."""
        self.epoch += 1
        self._states.clear()
        self._states.append(state)
        self._imu_time_s = -math.inf

    def add(self, state: VehicleState) -> None:
        """A state that is not later than the newest starts the history again."""
        if (last := self.newest) is None or state.time_s <= last.time_s:
            self.restart(state)
            return
        elapsed_s = state.time_s - last.time_s
        change = (state.velocity_world_mps - last.velocity_world_mps) / elapsed_s
        if self._imu_serves(state.time_s, change, elapsed_s):
            acceleration = self._imu_world_mps2
        else:
            acceleration = _smoothed(last.acceleration_world_mps2, change, elapsed_s)
        self._states.append(replace(state, acceleration_world_mps2=acceleration))
        while self._states[0].time_s < state.time_s - _KEPT_S:
            self._states.popleft()

    def _imu_serves(self, time_s: float, change_mps2: Array, elapsed_s: float) -> bool:
        """An IMU that is turned about the vertical looks sound at rest, and shows only against the velocity."""
        if abs(time_s - self._imu_time_s) >= _IMU_FRESH_S:
            return False
        error_mps2 = self._imu_world_mps2 - change_mps2
        self._imu_error_mps2 = _smoothed(self._imu_error_mps2, error_mps2, elapsed_s, _IMU_CHECK_S)
        if math.hypot(*self._imu_error_mps2[:2]) > _IMU_OFF_MPS2 + math.hypot(*self._imu_world_mps2[:2]) / 8:
            self._imu_doubted_s = time_s
        return abs(time_s - self._imu_doubted_s) > _IMU_DOUBTED_S

    def add_imu(self, time_s: float, specific_force_body_mps2: Array) -> None:
        """An accelerometer's reading, which is +g upward at rest."""
        if self.newest is None:
            return
        world = self.newest.world_from_body @ specific_force_body_mps2 - (0.0, 0.0, GRAVITY_MPS2)
        # The vehicle holds its altitude, so a large vertical reading is an IMU that is turned, in g, or NaN.
        if abs(world[2]) < GRAVITY_MPS2 / 2 and math.isfinite(world.sum()):
            self._imu_world_mps2 = _smoothed(self._imu_world_mps2, world, abs(time_s - self._imu_time_s))
            self._imu_time_s = time_s

    def at(self, time_s: float) -> VehicleState | None:
        """The state at a frame's time: between its neighbours, or the nearest one."""
        index = bisect.bisect(self._states, time_s, key=lambda state: state.time_s)
        if index in (0, len(self._states)):
            return self._states[0] if index == 0 and self._states else self.newest
        before, after = self._states[index - 1], self._states[index]
        share = (time_s - before.time_s) / (after.time_s - before.time_s)
        if share < 1e-3:
            return before

        def mixed(name: str) -> Array:
            return np.asarray((1 - share) * getattr(before, name) + share * getattr(after, name))

        rotation = nearest_rotation(mixed("world_from_body"))
        return VehicleState(
            time_s, mixed("position_m"), rotation, mixed("velocity_world_mps"), mixed("acceleration_world_mps2")
        )


def _smoothed(old: Array, new: Array, elapsed_s: float, over_s: float = _SMOOTHING_S) -> Array:
    return np.asarray(old + (new - old) * (1 - math.exp(-elapsed_s / over_s)))
