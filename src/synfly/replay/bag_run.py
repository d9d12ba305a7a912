"""Drives each model's flight stack through a bag."""

import math
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from genesis_perception.collision.scores import STATES, true_labels
from synfly.replay.outputs import Outputs
from synfly.replay.record import ModelRecord, Row, Snapshot
from synfly.replay.steps import PILOT_ROLES, Step
from synfly.reports.map_picture import MapView
from synfly_core import Array, Camera, InputError
from synfly_core.frames import IDENTITY, yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight import Answer, Fault, FlightStack, Sight, StackSettings, events
from synfly_flight.message_events import arrival_of, event_of, picture_of
from synfly_io.bag_depth import WAIT_S, BagDepth
from synfly_io.bags.bag import Entry
from synfly_io.image_messages import camera_from_message
from synfly_io.journal import digest_of, key_of
from synfly_io.motion_messages import vector_of

_AHEAD_M = 30.0
_SPEED_STEP_MPS, _HALF_S = 0.25, 3.0  # of the image-blind baseline's kinds of state, and of its halves
_REMEMBERED = 200


class _Answered(NamedTuple):
    answer: Answer
    speed_mps: float | None


class _Arrival(NamedTuple):
    message: Any
    sights: list[Sight]  # for each model


class _Recorded(NamedTuple):
    """A command that the bag holds."""

    key: int
    recorded_s: float
    acceleration_mps2: Array


@dataclass
class _Decision:
    """It waits a moment, for the depth and the recorded command that follow its image."""

    now_s: float
    key: int | None
    picture: Array | str
    camera: Camera | str
    answers: list[_Answered | None]
    message: Any = None


class BagRun:
    """`speed_mps` stands in for missing odometry. With `aim_ahead` the goal is always straight ahead."""

    def __init__(
        self,
        records: list[ModelRecord],
        by_model: list[StackSettings],
        camera: Camera,
        depth: BagDepth | None,
        outputs: Outputs,
        speed_mps: float | None,
        aim_ahead: bool,
    ) -> None:
        self._records, self._settings, self._depth, self._outputs = records, by_model[0], depth, outputs
        self._camera: Camera | str = camera
        self._speed_mps, self._aim_ahead = speed_mps, aim_ahead
        self._stacks = [
            FlightStack.from_settings(record.perception, settings)
            for record, settings in zip(records, by_model, strict=True)
        ]
        self._arrivals, self._recorded = deque[_Arrival](maxlen=_REMEMBERED), deque[_Recorded](maxlen=_REMEMBERED)
        self._waiting, self._start_s = deque[_Decision](), math.nan
        self.stamps_s: list[float] = []
        self.latencies_s: list[float] = []
        self.skipped, self.unusable = 0, ""

    def set_goal(self, waypoints_m: Array) -> None:
        """Before the first step, so the bag's clock has not started."""
        self._tell_all(events.Goal(0.0, waypoints_m))

    def take(self, step: Step) -> None:
        (role, now_s, *_), message = step
        if role in PILOT_ROLES:
            if event := event_of(role, now_s, message, self._settings):
                self._tell_all(event)
        elif role == "camera_info":
            try:
                self._camera = camera_from_message(message, self._settings.rectified)
            except InputError as error:
                self._camera = str(error)
        elif role == "depth" and self._depth:
            self._depth.add(Entry("", now_s, message))
        elif role == "use_depth" and self._depth and self._settings.use_depth:
            with suppress(InputError):  # the stack then reports that depth is missing
                image = self._depth.image_of(self._depth.time_of(Entry("", now_s, message)), message)
                self._tell_all(events.Depth(now_s, image))
        elif role == "cmd_accel":
            self._recorded.append(_Recorded(key_of(message), now_s, vector_of(message.accel.linear)[:2]))
        elif role == "arrive":
            self._arrive(now_s, message)
        elif role == "decide":
            self._decide(step)
        elif role == "watch":
            brakes = [stack.take(events.Tick(now_s)) for stack in self._stacks]
            if any(brakes) and self.stamps_s:  # the report starts with the first image
                answers = [
                    _answered(stack, brake) if brake else None
                    for stack, brake in zip(self._stacks, brakes, strict=True)
                ]
                self._waiting.append(_Decision(now_s, None, "", "", answers))
        if role in ("watch", "decide"):
            self.settle(now_s)

    def settle(self, now_s: float = math.inf) -> None:
        while self._waiting and abs(now_s - self._waiting[0].now_s) > WAIT_S:
            self._settle(self._waiting.popleft())

    def _tell_all(self, event: events.Event) -> None:
        for stack in self._stacks:
            stack.take(event)

    def _arrive(self, now_s: float, message: Any) -> None:
        arrival = arrival_of(now_s, message)
        if not self.stamps_s:
            self._start_s = now_s
        self.stamps_s.append(arrival.time_s)
        self.latencies_s.append(now_s - arrival.time_s)
        if self._speed_mps is not None:
            velocity = np.array([self._speed_mps, 0.0, 0.0])
            cruising = VehicleState(now_s, velocity * (now_s - self._start_s), IDENTITY, velocity)
            self._tell_all(events.Odometry(now_s, cruising))
        for stack in self._stacks:
            if self._aim_ahead and (state := stack.history.newest):
                ahead_m = state.position_m + _AHEAD_M * yaw_rotation(state.yaw_rad)[:, 0]
                stack.take(events.Goal(now_s, ahead_m[None, :2]))
        self._tell_all(arrival)
        self._arrivals.append(_Arrival(message, [stack.sight_for(arrival) for stack in self._stacks]))

    def _decide(self, step: Step) -> None:
        event, key = step.event, key_of(step.message)
        arrival = next((one for one in reversed(self._arrivals) if _is_same(one.message, step.message)), None)
        if arrival is None:
            return
        answers = list[_Answered | None]()
        for stack, arrived in zip(self._stacks, arrival.sights, strict=True):
            picture = picture_of(step.message, self._camera, stack.perception)
            if event.fault in Fault.__members__:
                sight = replace(arrived, fault=Fault[event.fault], detail=event.detail)
            else:
                sight = stack.look(arrived, picture, self._camera)
            answers.append(_answered(stack, stack.take(events.FrameSeen(event.now_s, sight))))
        if sight.probabilities is None and not event.fault:
            self.skipped, self.unusable = self.skipped + 1, sight.detail
        self._waiting.append(_Decision(event.now_s, key, picture, self._camera, answers, step.message))

    def _settle(self, decision: _Decision) -> None:
        depth_m, time_s = self._depth_of(decision), decision.now_s - self._start_s
        stamped_alike = (one for one in self._recorded if one.key == decision.key)
        recorded = min(stamped_alike, key=lambda one: abs(one.recorded_s - decision.now_s), default=None)
        for stack, record, answered in zip(self._stacks, self._records, decision.answers, strict=True):
            if answered is None:
                continue
            answer, speed_mps = answered
            sight, command, snapshot = answer.sight, answer.command, None
            acceleration = command.acceleration_world_mps2
            row = Row(
                time_s,
                sight.time_s if sight else None,
                command.mode.value,
                answer.reason,
                speed_mps,
                *acceleration.tolist(),
            )
            if state := (sight and sight.state) or stack.history.newest:
                row = row._replace(altitude_m=float(state.position_m[2]))
            if sight:
                difference = None if recorded is None else math.dist(recorded.acceleration_mps2, acceleration)
                row = row._replace(latency_s=decision.now_s - sight.time_s, difference_mps2=difference)
                snapshot = self._snapshot(stack, record, decision, sight, acceleration, depth_m)
            record.add(row, snapshot)
            if record is self._records[0]:
                frame, primitives = stack.world_frame or "odom", record.perception.settings.primitives
                self._outputs.answer(decision.now_s, frame, sight, command, primitives)

    def _snapshot(
        self,
        stack: FlightStack,
        record: ModelRecord,
        decision: _Decision,
        sight: Sight,
        acceleration: Array,
        depth_m: Array | None,
    ) -> Snapshot | None:
        picture, camera, state = decision.picture, decision.camera, sight.state
        if sight.probabilities is None or isinstance(picture, str) or isinstance(camera, str):
            return None
        query = stack.query(sight, picture, camera.for_image(picture))
        labels, time_s = None, decision.now_s - self._start_s
        too_fast = bool(state and state.speed_mps > record.perception.settings.trained_speed_mps)
        record.too_fast += depth_m is not None and too_fast
        record.with_depth += depth_m is not None
        if depth_m is not None and sight.view and state and not too_fast:
            labels = true_labels(record.perception, query, depth_m)[0]
            hidden = sight.view.blocks(
                record.perception.settings.primitives, query.velocity_mps, query.acceleration_mps2
            )
            kind = min(int(state.speed_mps / _SPEED_STEP_MPS), STATES - 1)
            record.tally.add(sight.probabilities, labels, hidden, int(time_s // _HALF_S) % 2, kind)
            if sight.picture:
                record.tally.range.add(sight.picture, depth_m)
        commanded = acceleration @ yaw_rotation(state.yaw_rad)[:2, :2] if state else None
        shown = decision.message, sight.picture, depth_m, MapView.of(sight)
        return Snapshot(time_s, query, sight.probabilities, commanded, labels, (), *shown)

    def _depth_of(self, decision: _Decision) -> Array | None:
        first, stack = decision.answers[0], self._stacks[0]
        sight = first.answer.sight if first else None
        if not (self._depth and sight and isinstance(decision.camera, Camera)):
            return None
        has_odometry = self._speed_mps is None and stack.history.newest is not None
        try:
            return self._depth.at(
                sight.time_s, decision.camera, stack.depth.world_from_optical if has_odometry else None
            )
        except InputError:
            self.skipped += 1
            return None


def _answered(stack: FlightStack, answer: Answer) -> _Answered:
    state = answer.sight.state if answer.sight else stack.history.newest
    return _Answered(answer, state.speed_mps if state else None)


def _is_same(one: Any, other: Any) -> bool:
    return one is other or (key_of(one) == key_of(other) and digest_of(one) == digest_of(other))
