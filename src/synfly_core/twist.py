"""Checks an odometry's twist against its pose. Estimators leave the twist empty, or give it in another frame."""

import bisect
import math
from collections import deque
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from synfly_core.arrays import Array
from synfly_core.frames import ORIGIN
from synfly_core.state import VehicleState

# They must disagree over each of these spans in a row, so that one step of the pose is not blamed on the twist.
_SPAN_S, _SPANS = 0.11, 3
_LONGEST_GAP_S = 0.6
_APART_MPS, _APART_SHARE = 0.3, 0.15
_LAGGING_SHARE = 0.6  # of the twist's speed
_MOVING_MPS, _FORGIVEN_S = 0.7, 3.0
_SAME_PLACE_M = 1e-3


class _Sample(NamedTuple):
    time_s: float
    by_pose_m: Array  # the way travelled, without the pose's jumps
    by_twist_m: Array


class TwistCheck:
    """Give it one estimator's valid states in order."""

    def __init__(self) -> None:
        self._samples: deque[_Sample] = deque(maxlen=1000)
        self._last: VehicleState | None = None
        self._pose_mps: Array | None = None
        self._owed_s = 0.0  # how long a twist that was wrong must yet be right for
        self._lagged_at_m: Array | None = None
        self.replaced = False  # whether a moving vehicle's velocity now comes from its pose

    @property
    def pose_lags(self) -> bool:
        """Whether the pose moves far less than the twist says. Either may be wrong, so neither can be flown by."""
        return self._lagged_at_m is not None

    def mended(self, state: VehicleState) -> VehicleState:
        """The state, with the pose's own velocity where the twist is empty or wrong."""
        elapsed_s = self._add(state)
        spans = self._spans()
        self._pose_mps = spans[0][0] if spans else None
        self._judge(state, spans, elapsed_s)
        empty = not state.velocity_world_mps.any()
        if self._pose_mps is None or self.pose_lags or not (empty or self._owed_s > 0):
            self.replaced = False
            return state
        self.replaced = self._owed_s > 0
        return replace(state, velocity_world_mps=self._pose_mps)

    def _add(self, state: VehicleState) -> float:
        last, self._last = self._last, state
        elapsed_s = state.time_s - last.time_s if last else math.inf
        if last is None or not 0 < elapsed_s < _LONGEST_GAP_S:
            self._samples.clear()
            self._samples.append(_Sample(state.time_s, ORIGIN, ORIGIN))
            return 0.0
        twist_mps = (last.velocity_world_mps + state.velocity_world_mps) / 2
        step_m = state.position_m - last.position_m
        if state.jumped_from(last) and (self._pose_mps is not None or twist_mps.any()):
            known_mps = twist_mps if self._pose_mps is None else self._pose_mps
            before, after = (replace(one, velocity_world_mps=known_mps) for one in (last, state))
            step_m = known_mps * elapsed_s if after.jumped_from(before) else step_m
        _, by_pose_m, by_twist_m = self._samples[-1]
        self._samples.append(_Sample(state.time_s, by_pose_m + step_m, by_twist_m + twist_mps * elapsed_s))
        return elapsed_s

    def _spans(self) -> list[tuple[Array, Array]]:
        """The pose's velocity and the twist's over each span, the newest first. There are fewer at the start."""
        ends = [len(self._samples) - 1]
        while ends[-1] > 0 and len(ends) <= _SPANS:
            start_s = self._samples[ends[-1]].time_s - _SPAN_S
            # At 10 Hz, one step is near enough to a span.
            ends.append(max(bisect.bisect(self._samples, start_s + 0.015, key=lambda sample: sample.time_s) - 1, 0))
        return [
            (
                (after.by_pose_m - before.by_pose_m) / (after.time_s - before.time_s),
                (after.by_twist_m - before.by_twist_m) / (after.time_s - before.time_s),
            )
            for after, before in pairwise(self._samples[end] for end in ends)
        ]

    def _judge(self, state: VehicleState, spans: list[tuple[Array, Array]], elapsed_s: float) -> None:
        if self._lagged_at_m is not None and math.dist(self._lagged_at_m, state.position_m) > _SAME_PLACE_M:
            self._lagged_at_m = None  # a frozen pose stays at fault, though the vehicle has stopped
        if len(spans) < _SPANS:
            return
        whole = np.mean(spans, axis=0)
        pose_mps, twist_mps = (math.hypot(*velocity[:2]) for velocity in whole)
        if not (all(_disagree(*span) for span in spans) and _disagree(*whole)):
            self._owed_s -= elapsed_s * (pose_mps > _MOVING_MPS)
        elif pose_mps < _LAGGING_SHARE * twist_mps:
            self._lagged_at_m = state.position_m
        else:
            self._owed_s = _FORGIVEN_S


def _disagree(pose_mps: Array, twist_mps: Array) -> bool:
    return math.dist(pose_mps[:2], twist_mps[:2]) > _APART_MPS + _APART_SHARE * math.hypot(*twist_mps[:2])
