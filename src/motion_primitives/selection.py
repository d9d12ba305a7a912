"""Chooses a primitive from the probabilities. Everything here is in the level frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from motion_primitives.grid import COUNT, PASS_PROBABILITY, SIDE, Primitives
from motion_primitives.stopping import limited
from motion_primitives.view import View
from synfly_core import Array

# The pilot chooses again long before a primitive ends, so speed and progress are judged this far in.
_HORIZON_S = 0.5
_VIEW_INSET_RAD = math.radians(8)
_AIM_BEYOND_M = 5.0  # the farthest stop
_SPEED_NOISE_MPS = 0.02
# Tie-breakers, in metres of progress: stay with the last choice, and away from the edge of the free set.
_CHANGE_COST_M = 0.02
_NEIGHBOUR_COST_M = 0.6
_WARY_ABOVE_MPS = 3.6  # from here that cost grows with the stopping distance: a gap that closes leaves less time
_SHUNNED_COST_M, _SHUNNED_SPREAD_M = 2.0, 2.0  # around each dead end


@dataclass(frozen=True)
class Options:
    """What each primitive (121,) would do from one state."""

    probabilities: Array
    risk_cost_m: Array  # for the mean probability among its neighbours that are in view
    allowed: Array  # likely free, under the speed cap or slowing, and no faster towards the unseen
    slows: Array
    velocity_mps: Array  # (121, 2), at the horizon
    stop_m: Array  # (121, 2), where braking from the horizon would end
    end_m: Array  # (121, 2)


class Selector:
    def __init__(self, primitives: Primitives, speed_cap_mps: float, brake_mps2: float) -> None:
        self._targets, self._speed_cap_mps, self.brake_mps2 = primitives.targets_mps2, speed_cap_mps, brake_mps2
        self._aim_m = speed_cap_mps * (_HORIZON_S + speed_cap_mps / (2 * brake_mps2)) + _AIM_BEYOND_M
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
        # Only the speed ahead lengthens the stop, or weaving would count as progress.
        stop = position + velocity * (np.abs(velocity[:, :1]) / (2 * self.brake_mps2))
        risk = np.where(view.hides(end[:, 0], end[:, 1]), 0, np.fmin(probabilities, 1)).astype(np.float32)
        nearby = cv2.blur(risk.reshape(SIDE, SIDE), (5, 3)).reshape(COUNT)
        wariness_m = _NEIGHBOUR_COST_M * max(math.hypot(*now) / _WARY_ABOVE_MPS, 1.0) ** 2
        return Options(probabilities, wariness_m * nearby, allowed, slows, velocity, stop, end)

    def best(self, options: Options, among: Array, goal_m: Array, shunned_m: Array, previous: int | None) -> int:
        """Of `among`, the primitive with the most progress: braking after it would end nearest the goal."""
        # A far goal hardly minds a swerve, so the aim is a point on the way to it.
        cost = _lengths(options.stop_m - limited(goal_m, self._aim_m)) + options.risk_cost_m
        for place_m in shunned_m:
            cost += _SHUNNED_COST_M * np.exp(-0.5 * (_lengths(options.stop_m - place_m) / _SHUNNED_SPREAD_M) ** 2)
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
