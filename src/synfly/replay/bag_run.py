"""Drives each model's avoider through a bag."""

import math
from collections import OrderedDict, deque
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from genesis_perception.message_avoider import AvoiderSettings, MessageAvoider, picture_of
from genesis_perception.scores import STATES, true_labels
from motion_primitives import Command, Fault, Sight
from synfly.replay.outputs import Outputs
from synfly.replay.record import ModelRecord, Row, Snapshot
from synfly.replay.steps import PILOT_ROLES, Step
from synfly_core import Array, Camera, InputError
from synfly_core.frames import CAMERA_FROM_OPTICAL, IDENTITY, rigid, yaw_rotation
from synfly_core.state import VehicleState
from synfly_io.bag_depth import WAIT_S, BagDepth
from synfly_io.bags.bag import Entry
from synfly_io.image_messages import camera_from_message
from synfly_io.journal import key_of
from synfly_io.motion_messages import time_of, vector_of

_AHEAD_M = 30.0
_SPEED_STEP_MPS, _HALF_S = 0.25, 3.0  # of the image-blind baseline's kinds of state, and of its halves
_REMEMBERED = 200


class _Answer(NamedTuple):
    sight: Sight | None
    command: Command
    reason: str
    speed_mps: float | None


@dataclass
class _Decision:
    """It waits a moment, for the depth and the recorded command that follow its image."""

    now_s: float
    key: int | None
    picture: Array | str
    camera: Camera | str
    answers: list[_Answer | None]
    message: Any = None


class BagRun:
    """`speed_mps` stands in for missing odometry. With `aim_ahead` the goal is always straight ahead."""

    def __init__(
        self,
        records: list[ModelRecord],
        by_model: list[AvoiderSettings],
        camera: Camera,
        depth: BagDepth | None,
        outputs: Outputs,
        speed_mps: float | None,
        aim_ahead: bool,
    ) -> None:
        self._records, self._settings, self._depth, self._outputs = records, by_model[0], depth, outputs
        self._camera: Camera | str = camera
        self._speed_mps, self._aim_ahead = speed_mps, aim_ahead
        self._cores = [
            MessageAvoider(record.perception, settings) for record, settings in zip(records, by_model, strict=True)
        ]
        self._arrivals, self._recorded = OrderedDict[int, list[Sight]](), OrderedDict[int, Array]()
        self._waiting, self._start_s = deque[_Decision](), math.nan
        self.stamps_s: list[float] = []
        self.latencies_s: list[float] = []
        self.skipped, self.unusable = 0, ""

    def set_goal(self, waypoints_m: Array) -> None:
        for core in self._cores:
            core.pilot.set_goal(waypoints_m)

    def take(self, step: Step) -> None:
        (role, now_s, *_), message = step
        if role in PILOT_ROLES:
            for core in self._cores:
                core.take(role, now_s, message)
        elif role == "camera_info":
            try:
                self._camera = camera_from_message(message, self._settings.rectified)
            except InputError as error:
                self._camera = str(error)
        elif role == "depth" and self._depth:
            self._depth.add(Entry("", now_s, message))
        elif role == "cmd_accel":
            _remember(self._recorded, key_of(message), vector_of(message.accel.linear)[:2])
        elif role == "arrive":
            self._arrive(now_s, message)
        elif role == "decide":
            self._decide(step)
        elif role == "watch":
            brakes = [core.pilot.watch(now_s) for core in self._cores]
            if any(brakes) and self.stamps_s:  # the report starts with the first image
                answers = [
                    self._answer(core, now_s, None, brake) if brake else None
                    for core, brake in zip(self._cores, brakes, strict=True)
                ]
                self._waiting.append(_Decision(now_s, None, "", "", answers))
        if role in ("watch", "decide"):
            self.settle(now_s)

    def settle(self, now_s: float = math.inf) -> None:
        while self._waiting and abs(now_s - self._waiting[0].now_s) > WAIT_S:
            self._settle(self._waiting.popleft())

    def _arrive(self, now_s: float, message: Any) -> None:
        time_s = time_of(message, now_s)
        if not self.stamps_s:
            self._start_s = now_s
        self.stamps_s.append(time_s)
        self.latencies_s.append(now_s - time_s)
        for core in self._cores:
            if self._speed_mps is not None:
                velocity = np.array([self._speed_mps, 0.0, 0.0])
                core.pilot.observe_odometry(
                    now_s, VehicleState(now_s, velocity * (now_s - self._start_s), IDENTITY, velocity)
                )
            if self._aim_ahead and (state := core.pilot.history.newest):
                core.pilot.set_goal((state.position_m + _AHEAD_M * yaw_rotation(state.yaw_rad)[:, 0])[None, :2])
        _remember(self._arrivals, key_of(message), [core.avoider.arrive(now_s, time_s) for core in self._cores])

    def _decide(self, step: Step) -> None:
        event, key = step.event, key_of(step.message)
        if key not in self._arrivals:
            return
        picture, answers = picture_of(step.message, self._camera), list[_Answer | None]()
        for core, arrived in zip(self._cores, self._arrivals[key], strict=True):
            if event.fault in Fault.__members__:
                sight = replace(arrived, fault=Fault[event.fault], detail=event.detail)
            else:
                sight = core.look(arrived, picture, self._camera)
            answers.append(self._answer(core, event.now_s, sight, core.pilot.decide(event.now_s, sight)))
        if sight.probabilities is None and not event.fault:
            self.skipped, self.unusable = self.skipped + 1, sight.detail
        self._waiting.append(_Decision(event.now_s, key, picture, self._camera, answers, step.message))

    @staticmethod
    def _answer(core: MessageAvoider, now_s: float, sight: Sight | None, command: Command) -> _Answer:
        state = sight.state if sight else core.pilot.history.newest
        return _Answer(sight, command, core.reason(now_s, command), state.speed_mps if state else None)

    def _settle(self, decision: _Decision) -> None:
        depth_m, time_s = self._depth_of(decision), decision.now_s - self._start_s
        recorded = None if decision.key is None else self._recorded.get(decision.key)
        for core, record, answer in zip(self._cores, self._records, decision.answers, strict=True):
            if answer is None:
                continue
            sight, command, snapshot = answer.sight, answer.command, None
            acceleration = command.acceleration_world_mps2
            row = Row(
                time_s,
                sight.time_s if sight else None,
                command.mode.value,
                answer.reason,
                answer.speed_mps,
                *acceleration.tolist(),
            )
            if sight:
                difference = None if recorded is None else math.dist(recorded, acceleration)
                row = row._replace(latency_s=decision.now_s - sight.time_s, difference_mps2=difference)
                snapshot = self._snapshot(core, record, decision, sight, acceleration, depth_m)
            record.add(row, snapshot)
            if record is self._records[0]:
                frame, primitives = core.goals.world_frame or "odom", record.perception.settings.primitives
                self._outputs.answer(decision.now_s, frame, sight, command, primitives)

    def _snapshot(
        self,
        core: MessageAvoider,
        record: ModelRecord,
        decision: _Decision,
        sight: Sight,
        acceleration: Array,
        depth_m: Array | None,
    ) -> Snapshot | None:
        picture, camera, state = decision.picture, decision.camera, sight.state
        if sight.probabilities is None or isinstance(picture, str) or isinstance(camera, str):
            return None
        query, labels, time_s = (
            core.avoider.query(state, picture, camera.for_image(picture)),
            None,
            decision.now_s - self._start_s,
        )
        if (
            depth_m is not None
            and sight.view
            and state
            and state.speed_mps <= record.perception.settings.trained_speed_mps
        ):
            labels = true_labels(record.perception, query, depth_m)[0]
            hidden = sight.view.blocks(
                record.perception.settings.primitives, query.velocity_mps, query.acceleration_mps2
            )
            kind = min(int(state.speed_mps / _SPEED_STEP_MPS), STATES - 1)
            record.tally.add(sight.probabilities, labels, hidden, int(time_s // _HALF_S) % 2, kind)
        commanded = acceleration @ yaw_rotation(state.yaw_rad)[:2, :2] if state else None
        return Snapshot(time_s, query, sight.probabilities, commanded, labels, message=decision.message)

    def _depth_of(self, decision: _Decision) -> Array | None:
        sight, history = decision.answers[0] and decision.answers[0].sight, self._cores[0].pilot.history
        if not (self._depth and sight and isinstance(decision.camera, Camera)):
            return None
        mount = rigid(self._settings.body_from_camera @ CAMERA_FROM_OPTICAL, np.array(self._settings.camera_position_m))

        def world_from_optical(time_s: float) -> Array:
            state = history.at(time_s)
            return rigid(state.world_from_body, state.position_m) @ mount if state else mount

        try:
            return self._depth.at(
                sight.time_s, decision.camera, world_from_optical if self._speed_mps is None else None
            )
        except InputError:
            self.skipped += 1
            return None


def _remember(recent: OrderedDict[int, Any], key: int, value: Any) -> None:
    recent[key] = value
    if len(recent) > _REMEMBERED:
        recent.popitem(last=False)
