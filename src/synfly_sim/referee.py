"""Judges a flight on the true geometry."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from synfly_core import Array
from synfly_core.state import VehicleState
from synfly_sim.scene import Scene

GOAL_M = 1.0
_UNDER_WAY_M = 0.05
_SQUARE_M, _EXPLORES_FOR_S, _MOST_OVERTIME = 2.0, 30.0, 3.0
Outcome = Literal["goal", "crash", "timeout", "stuck"]


@dataclass(frozen=True)
class Verdict:
    seed: int
    outcome: Outcome
    distance_m: float  # flown
    duration_s: float
    mean_speed_mps: float
    max_speed_mps: float
    min_clearance_m: float | None  # from the vehicle's surface to anything, where the geometry is known
    faults: tuple[str, ...]  # each that the vehicle braked for on its way


class Referee:
    """The clock runs from the first state shown. A course gets three times its time at the cap, and 20 s more.

    A route may be far longer than the course. So a vehicle that keeps finding new ground gets up to three times that.
    """

    def __init__(
        self,
        seed: int,
        goal_m: Array,
        scene: Scene | None,
        radius_m: float,
        speed_cap_mps: float,
        by_contact: bool = False,
        goal_radius_m: float = GOAL_M,
        allowed_s: float | None = None,
        drift: float = 0.0,
    ) -> None:
        """`by_contact` leaves crashes to a physics engine, which calls `touch`. Only then may `scene` be None.

        The vehicle can know the goal's place no better than its estimator does, so the goal widens by the `drift`.
        """
        self._seed, self._goal_m, self._scene = seed, goal_m, scene
        self._things_move = bool(scene and scene.moves)
        self._radius_m, self._speed_cap_mps, self._by_contact, self._touched = (
            radius_m,
            speed_cap_mps,
            by_contact,
            False,
        )
        self._goal_radius_m, self._allowed_s, self._drift = goal_radius_m, allowed_s, drift
        self._stuck = False
        self._first: VehicleState | None = None
        self._last_m = goal_m
        self._distance_m = self._max_speed_mps = self._unchecked_m = 0.0
        self._min_clearance_m = math.inf
        self._faults: set[str] = set()
        self._squares: set[tuple[int, int]] = set()
        self._explored_s = 0.0  # when it last entered a new square
        self.verdict: Verdict | None = None

    def note_faults(self, faults: Iterable[str]) -> None:
        """Those of the start-up, before the vehicle first moves, do not count."""
        if self._distance_m > _UNDER_WAY_M:
            self._faults.update(faults)

    def touch(self) -> None:
        self._touched = True

    def give_up(self) -> None:
        """The pilot has found that there is no way."""
        self._stuck = True

    def observe(self, truth: VehicleState) -> None:
        if self.verdict:
            return
        if self._first is None:
            self._first, self._last_m = truth, truth.position_m
        step_m = math.dist(self._last_m, truth.position_m)
        self._distance_m += math.dist(self._last_m[:2], truth.position_m[:2])
        self._last_m, self._max_speed_mps = truth.position_m, max(self._max_speed_mps, truth.speed_mps)
        self._unchecked_m -= step_m
        # Until that distance is flown, nothing that stands still can come closer than the closest so far.
        if self._scene and (self._unchecked_m <= 0 or self._things_move):
            clearance_m = self._scene.clearance_m(truth.position_m, truth.time_s) - self._radius_m
            self._min_clearance_m = min(self._min_clearance_m, clearance_m)
            self._unchecked_m = clearance_m - self._min_clearance_m
        duration_s = truth.time_s - self._first.time_s
        allowed_s = self._allowed_s or self._limit_s(self._first.position_m, truth.position_m, duration_s)
        outcome: Outcome
        if self._touched or (not self._by_contact and self._min_clearance_m <= 0):
            outcome = "crash"
        elif math.dist(truth.position_m[:2], self._goal_m[:2]) < self._goal_radius_m + self._drift * self._distance_m:
            outcome = "goal"
        elif self._stuck:
            outcome = "stuck"
        elif duration_s > allowed_s:
            outcome = "timeout"
        else:
            return
        mean_speed_mps = self._distance_m / max(duration_s, 1e-9)
        distance_m, duration_s, mean_mps, max_mps, clearance_m = (
            round(max(figure, 0.0), 3)
            for figure in (self._distance_m, duration_s, mean_speed_mps, self._max_speed_mps, self._min_clearance_m)
        )
        closest_m = clearance_m if self._scene else None
        faults = tuple(sorted(self._faults))
        self.verdict = Verdict(self._seed, outcome, distance_m, duration_s, mean_mps, max_mps, closest_m, faults)

    def _limit_s(self, start_m: Array, position_m: Array, duration_s: float) -> float:
        x, y, _ = ((position_m - start_m) / _SQUARE_M).tolist()
        if (square := (round(x), round(y))) not in self._squares:
            self._squares.add(square)
            self._explored_s = duration_s
        plain_s = 20 + 3 * math.dist(start_m, self._goal_m) / self._speed_cap_mps
        return min(max(plain_s, self._explored_s + _EXPLORES_FOR_S), _MOST_OVERTIME * plain_s)
