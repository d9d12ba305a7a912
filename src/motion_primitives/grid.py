"""The 11x11 grid of accelerations, and where each one takes the vehicle."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from synfly_core import Array, InputError
from synfly_core.arrays import finite_vectors
from synfly_core.yaml_file import Settings

SIDE = 11
COUNT = SIDE * SIDE
FREE, BLOCKED, UNKNOWN = 0, 1, 2
PASS_PROBABILITY = 0.05  # a primitive may be chosen only below this
MAX_SPEED_MPS = 50.0
MAX_ACCELERATION_MPS2 = 100.0


class Primitives(Settings):
    """A primitive reaches its target acceleration at constant jerk and holds it. Its index is `11 * ix + iy`."""

    max_acceleration_mps2: float = Field(default=2.0, gt=0, le=20)
    ramp_s: float = Field(default=0.2, gt=0)
    duration_s: float = Field(default=1.5, gt=0, le=5)
    step_s: float = Field(default=0.05, ge=0.01)
    radius_m: float = Field(default=0.35, gt=0, le=3)
    radius_growth_mps: float = Field(default=0.1, ge=0, le=1)
    radius_growth_per_speed: float = Field(default=0.05, ge=0, le=1)
    near_m: float = Field(default=0.7, ge=0)  # closer samples need not be in view

    @cached_property
    def axis_mps2(self) -> Array:
        return np.linspace(-self.max_acceleration_mps2, self.max_acceleration_mps2, SIDE)

    @cached_property
    def targets_mps2(self) -> Array:
        """(121, 2), in the level frame."""
        return np.stack(np.meshgrid(self.axis_mps2, self.axis_mps2, indexing="ij"), -1).reshape(COUNT, 2)

    @cached_property
    def times_s(self) -> Array:
        return self.step_s * np.arange(1, round(self.duration_s / self.step_s) + 1)

    @cached_property
    def position_gains(self) -> Array:
        return self.gains(self.times_s)[0]

    def gains(self, times_s: ArrayLike) -> tuple[Array, Array]:
        """How position and velocity at these times depend on `v0`, `a0` and the target: two arrays (3, times)."""
        t = np.atleast_1d(np.asarray(times_s, dtype=np.float64))
        held = np.maximum(t - self.ramp_s, 0.0)
        position = (t**3 - held**3) / (6 * self.ramp_s)
        velocity = (t**2 - held**2) / (2 * self.ramp_s)
        return np.stack([t, t**2 / 2 - position, position]), np.stack([np.ones_like(t), t - velocity, velocity])

    def axis_rollouts(self, velocity_mps: Array, acceleration_mps2: Array) -> Array:
        """Positions (..., 2, 11, samples): x depends on `ix` alone, and y on `iy` alone."""
        by_velocity, by_acceleration, by_target = self.position_gains
        drift = velocity_mps[..., :2, None] * by_velocity + acceleration_mps2[..., :2, None] * by_acceleration
        return np.asarray(drift[..., None, :] + self.axis_mps2[:, None] * by_target)

    def rollouts(self, velocity_mps: Array, acceleration_mps2: Array) -> Array:
        """Positions (121, samples, 2) in the level frame, for one state."""
        x, y = self.axis_rollouts(velocity_mps, acceleration_mps2)
        return np.stack(np.broadcast_arrays(x[:, None], y[None]), -1).reshape(COUNT, -1, 2)

    def radii(self, velocity_mps: Array) -> Array:
        """Safety radii (..., samples), which grow with the estimator's uncertainty."""
        speed = np.hypot(velocity_mps[..., :1], velocity_mps[..., 1:2])
        return np.asarray(
            self.radius_m + (self.radius_growth_mps + self.radius_growth_per_speed * speed) * self.times_s
        )

    def __eq__(self, other: Any) -> bool:
        # Pydantic would also compare the cached arrays.
        return isinstance(other, Primitives) and self.model_dump() == other.model_dump()


DEFAULT_PRIMITIVES = Primitives()


def checked_states(velocity_mps: ArrayLike, acceleration_mps2: ArrayLike) -> tuple[Array, Array]:
    """Return a caller's states with one shape, (3,) or (n, 3), or say what is wrong with them."""
    velocity = finite_vectors("velocity_mps", velocity_mps)
    acceleration = finite_vectors("acceleration_mps2", acceleration_mps2)
    if velocity.shape != acceleration.shape:
        raise InputError(f"velocity_mps has shape {velocity.shape} but acceleration_mps2 has {acceleration.shape}")
    if np.abs(velocity).max(initial=0) > MAX_SPEED_MPS:
        raise InputError(f"velocity_mps is past the limit of {MAX_SPEED_MPS:g} m/s")
    if np.abs(acceleration).max(initial=0) > MAX_ACCELERATION_MPS2:
        raise InputError(f"acceleration_mps2 is past the limit of {MAX_ACCELERATION_MPS2:g} m/s^2")
    return velocity, acceleration


def sample_states(rng: np.random.Generator, count: int, max_speed_mps: float, primitives: Primitives) -> Array:
    """Velocities and accelerations (2, count, 3) as a flight meets them: the paper's velocity augmentation."""
    speed = np.maximum(rng.uniform(-0.08, 1.0, count), 0.0) * max_speed_mps
    # Yaw follows travel, so a fast vehicle slips little.
    slip = rng.normal(0.0, 0.15 + 0.5 * np.exp(-2 * speed))
    states = np.zeros((2, count, 3))
    states[0, :, 0], states[0, :, 1] = speed * np.cos(slip), speed * np.sin(slip)
    states[1, :, :2] = rng.uniform(-1, 1, (count, 2)) * primitives.max_acceleration_mps2
    return states
