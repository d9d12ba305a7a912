"""Chooses a primitive from the probabilities. Everything here is in the level frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from motion_primitives.grid import COUNT, PASS_PROBABILITY, SIDE, Primitives
from motion_primitives.view import View
from synfly_core import Array

# The pilot chooses again long before a primitive ends, so speed and progress are judged this far in.
_HORIZON_S = 0.5
_VIEW_INSET_RAD = math.radians(8)
_SPEED_NOISE_MPS = 0.02
# Tie-breakers, in metres of progress: stay with the last choice, and away from the edge of the free set.
_CHANGE_COST_M = 0.02
_NEIGHBOUR_COST_M = 0.6


@dataclass(frozen=True)
class Options:
    """What each primitive (121,) would do from one state."""

    probabilities: Array
    allowed: Array  # likely free, under the speed cap or slowing, and no faster towards the unseen
    slows: Array
    velocity_mps: Array  # (121, 2), at the horizon
    stop_m: Array  # (121, 2), where braking from the horizon would end
    end_m: Array  # (121, 2)


class Selector:
    def __init__(self, primitives: Primitives, speed_cap_mps: float, brake_mps2: float) -> None:
        self._targets, self._speed_cap_mps, self._brake_mps2 = primitives.targets_mps2, speed_cap_mps, brake_mps2
        (position, _), (velocity, _) = (gains.T for gains in primitives.gains([_HORIZON_S] * 2))
        # The rows are the position and the velocity at the horizon, and the position at the end.
        gains = np.stack([position, velocity, primitives.position_gains[:, -1]])
        self._by_state, self._by_target = gains[:, :2], gains[:, 2, None, None] * self._targets
        self._change = (
            np.linalg.norm(self._targets[:, None] - self._targets, axis=-1) / primitives.max_acceleration_mps2
        )

    def options(self, probabilities: Array, view: View, velocity_mps: Array, acceleration_mps2: Array) -> Options:
        now = velocity_mps[:2]
        position, velocity, end = (self._by_state @ np.array([now, acceleration_mps2[:2]]))[:, None] + self._by_target
        speed, own_doing = _lengths(velocity), now + self._by_target[1]
        slows = _lengths(own_doing) < math.hypot(*now)
        # The shortest primitives are free without being seen.
        unseen_now, *_ = unseen = _speed_past_view(np.vstack([now, own_doing]), view)
        under_cap = np.maximum(speed, _lengths(own_doing)) <= self._speed_cap_mps
        if math.hypot(*now) > 1.02 * self._speed_cap_mps:
            under_cap = under_cap & slows
        allowed = (
            (probabilities < PASS_PROBABILITY) & (under_cap | slows) & (unseen[1:] <= unseen_now + _SPEED_NOISE_MPS)
        )
        stop = position + velocity * (speed / (2 * self._brake_mps2))[:, None]
        return Options(probabilities, allowed, slows, velocity, stop, end)

    def best(self, options: Options, among: Array, goal_m: Array, previous: int | None) -> int:
        """Of `among`, the primitive with the most progress: braking after it would end nearest the goal."""
        risk = np.fmin(options.probabilities, 1.0).astype(np.float32).reshape(SIDE, SIDE)
        cost = _lengths(options.stop_m - goal_m) + _NEIGHBOUR_COST_M * cv2.blur(risk, (5, 3)).reshape(COUNT)
        if previous is not None:
            cost += _CHANGE_COST_M * self._change[previous]
        return int(np.where(among, cost, np.inf).argmin())

    def least_likely_collision(self, options: Options, velocity_mps: Array) -> int | None:
        """For when nothing is allowed: of the primitives that slow firmly, the safest. None if all look hopeless."""
        slowing = -self._targets @ velocity_mps[:2] / math.hypot(*velocity_mps[:2])
        firm = options.slows & (slowing >= 0.7 * slowing.max())
        # Among equals, brake hardest and straightest.
        cost = np.fmin(options.probabilities, 1.0) - 0.02 * slowing + 0.002 * _lengths(self._targets)
        index = int(np.where(firm, cost, np.inf).argmin())
        return index if firm[index] and options.probabilities[index] < 0.98 else None


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.hypot(vectors[:, 0], vectors[:, 1]))


def _speed_past_view(velocity_mps: Array, view: View) -> Array:
    """How fast each velocity (n, 2) crosses an edge of the view, outward."""
    inset = min(_VIEW_INSET_RAD, (view.left_rad - view.right_rad) / 4)
    left, right = view.left_rad - inset, view.right_rad + inset
    outward = velocity_mps @ np.array([[-math.sin(left), math.sin(right)], [math.cos(left), -math.cos(right)]])
    return _lengths(velocity_mps) if view.empty else _lengths(np.maximum(outward, 0.0))
