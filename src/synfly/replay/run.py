"""Replays a bag, or scores footage that has no odometry."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from genesis_perception.collision.card import RANGE_TASK
from genesis_perception.collision.models import open_perception
from genesis_perception.collision.scores import SETTLING_FRAMES, STATES, Scorer
from mav_detector import Detector
from synfly.replay.bag_run import BagRun
from synfly.replay.drone_finder import DroneFinder
from synfly.replay.notes import assumptions, omissions
from synfly.replay.outputs import Outputs
from synfly.replay.record import ModelRecord, Row, Snapshot
from synfly.replay.steps import as_journalled, as_recorded
from synfly_core import Camera, InputError
from synfly_core.progress import progress
from synfly_core.thinning import Thinned
from synfly_core.yaml_file import validated
from synfly_flight import StackSettings
from synfly_flight.safety.limits import limits_for
from synfly_io.bag_depth import BagDepth, DepthOptions
from synfly_io.bags import Bag, Topics, find_topics, is_bag
from synfly_io.bags.topics import first_messages
from synfly_io.footage import Footage
from synfly_io.image_messages import camera_from_message, is_rectified
from synfly_io.importing import FRAMES_PER_SCENE
from synfly_io.journal import Page

_MOST_PICTURES, _PICTURE_STRIDE = 300, 6
_SAW_DEPTH = "The model was given the depth that it is scored against, so the scores flatter it."


@dataclass(frozen=True)
class Request:
    source: Path
    models: list[str]  # none takes the shipped one that suits the recording
    topics: Topics = field(default_factory=Topics)
    camera: Camera | None = None
    depth: DepthOptions = field(default_factory=DepthOptions)
    parameters: dict[str, Any] = field(default_factory=dict)  # the avoid node's, over those in the journal
    speed_mps: float = 2.0
    goal_m: tuple[float, ...] | None = None
    seed: int = 0
    detector: str | None = "mav_detector"  # for the pictured frames


@dataclass
class Replay:
    source: Path
    records: list[ModelRecord]
    notes: list[str] = field(default_factory=list)
    topics: dict[str, str] = field(default_factory=dict)
    timing: dict[str, Any] | None = None
    skipped: int = 0

    def summary(self) -> dict[str, Any]:
        """The first model's figures also stand at the top level."""
        models = [record.summary() for record in self.records]
        about = {"skipped": self.skipped, "topics": self.topics, "timing": self.timing, "notes": self.notes}
        return models[0] | about | {"models": models}


def replay(request: Request, outputs: Outputs) -> Replay:
    finder = DroneFinder(Detector.load(request.detector)) if request.detector else None
    result = Replay(request.source, [])
    if not request.source.exists() or is_bag(request.source):
        _replay_bag(request, result, outputs, finder)
    else:
        _score_footage(request, result, outputs, finder)
    if finder:
        finder.finish()
    return result


def _open_models(
    request: Request, result: Replay, outputs: Outputs, finder: DroneFinder | None, has_poses: bool, stride: int
) -> None:
    models = request.models or ["range" if has_poses else "collision"]
    if not (request.models or has_poses):
        result.notes.append("Range from motion needs poses, and there are none. So `collision` answers from one frame.")
    names = [Path(model).name for model in models]
    for name, model in zip(names, models, strict=True):
        perception, pictures = open_perception(model), Thinned[Snapshot](_MOST_PICTURES // len(models), stride)
        if perception.task == RANGE_TASK and not has_poses:
            raise InputError(
                f"{request.source} has no poses, and {model} measures range by motion: try --model collision"
            )
        result.records.append(
            ModelRecord(name if names.count(name) == 1 else model, perception, pictures, outputs.row, finder)
        )


class _Plan(NamedTuple):
    """What of a bag the stack is given, and how it is set."""

    topics: Topics
    aim_ahead: bool
    parameters: dict[str, Any]  # the journal's, under the user's
    models: list[str]
    info: Any  # the first CameraInfo, if there is one


def _plan(bag: Bag, request: Request, notes: list[str]) -> _Plan:
    topics, models = find_topics(bag, request.topics, request.camera is not None), request.models
    aim_ahead = not (topics.goal_pose or topics.path or request.goal_m)
    if aim_ahead or request.goal_m or not topics.odometry:  # then this is not the flight that the journal tells of
        topics = replace(
            topics, journal="", engaged="", goal_pose="", path="", cmd_accel="" if request.goal_m else topics.cmd_accel
        )
        aim_ahead = not (request.goal_m and topics.odometry)
    first = first_messages(bag, {topics.camera_info, topics.journal} - {""})
    flown = _first_page(first.get(topics.journal))
    flown_with = (flown.settings or {}) if flown else {}
    if flown and not flown.lists_events:
        topics, flown = replace(topics, journal=""), None
    given = flown_with | {"use_depth": False} | request.parameters
    if request.camera is None and is_rectified(topics.image):
        given["rectified"] = True
    if given["use_depth"] and not topics.depth:
        raise InputError(f"{bag.path} has no depth to use")
    if flown and given["use_depth"] and not flown_with.get("use_depth"):
        topics = replace(topics, journal="")  # it does not say when the node would have had each depth image
    elif flown_with.get("use_depth") and not given["use_depth"]:
        notes.append("The flight used depth, and this replay does not, so commands differ. --use-depth repeats it.")
    if flown and flown.task == "collision" and not models:
        notes.append("The flight was flown on one frame at a time, so it is replayed so. --model range measures range.")
        models = ["collision"]
    info = first[topics.camera_info].message if topics.camera_info in first else None
    return _Plan(topics, aim_ahead, given, models, info)


def _replay_bag(request: Request, result: Replay, outputs: Outputs, finder: DroneFinder | None) -> None:
    bag, notes = Bag(request.source), result.notes
    topics, aim_ahead, given, models, info = _plan(bag, request, notes)
    _open_models(replace(request, models=models), result, outputs, finder, bool(topics.odometry), _PICTURE_STRIDE)
    by_model = [
        validated(StackSettings, limits_for(record.perception.settings.primitives) | given, "parameter")
        for record in result.records
    ]
    settings, speed_mps = by_model[0], None if topics.odometry else request.speed_mps
    if request.camera is None and info is None:
        raise InputError(f"{bag.path} has no calibration for {topics.image}: pass one with --camera FILE")
    camera = request.camera or camera_from_message(info, settings.rectified)
    depth = BagDepth(bag, topics, request.depth) if topics.depth else None
    notes += assumptions(settings, given, speed_mps, aim_ahead)
    notes += depth.notes if depth else ["There is no depth, so there are no true labels to score against."]
    notes += [_SAW_DEPTH] * settings.use_depth
    run = BagRun(result.records, by_model, camera, depth, outputs, speed_mps, aim_ahead)
    if request.goal_m and not aim_ahead:
        run.set_goal(np.array([request.goal_m]))
    topics = replace(topics, tf_static="", depth_info="")
    with progress("replaying") as update:
        for step in (as_journalled if topics.journal else as_recorded)(bag.read(topics.roles()), topics, notes):
            run.take(step)
            if step.event.role == "decide" and len(run.stamps_s) % 30 == 0:
                update(0.0, f"{len(run.stamps_s):,} frames")
    run.settle()
    if not result.records[0].frames:
        raise InputError(f"{bag.path}: no image on {topics.image} could be used: {run.unusable or 'none was answered'}")
    notes += [*(omissions(result.records) if depth else ()), *bag.damage_notes()]
    result.skipped = bag.skipped + run.skipped
    result.topics = {role: topic for role, topic in vars(topics).items() if topic}
    result.timing = _timing(run, settings.timeout_s)


def _timing(run: BagRun, timeout_s: float) -> dict[str, Any]:
    gaps_s, latencies_s = np.diff(run.stamps_s), np.array(run.latencies_s)
    return {
        "images": len(run.stamps_s),
        "duration_s": float(gaps_s[(gaps_s > 0) & (gaps_s < 3600)].sum()),
        "gaps": int((gaps_s > timeout_s).sum()),
        "longest_gap_s": float(gaps_s.max(initial=0)),
        "median_latency_s": float(np.median(latencies_s)),
        "max_latency_s": float(latencies_s.max()),
    }


def _first_page(entry: Any) -> Page | None:
    try:
        return Page.model_validate_json(entry.message.data) if entry else None
    except ValidationError:
        return None


def _score_footage(request: Request, result: Replay, outputs: Outputs, finder: DroneFinder | None) -> None:
    """Each frame is scored in order at all the sampled states, and pictured at one of them."""
    settings = validated(StackSettings, request.parameters, "parameter")
    footage = Footage(request.source, request.camera, request.topics, request.depth, settings, None, settings.rectified)
    if (camera := footage.camera) is None:
        raise InputError(f"{request.source} has no calibration: pass one with --camera FILE")
    _open_models(request, result, outputs, finder, footage.has_poses, 1)
    if settings.use_depth and not (footage.has_depth and all(item.perception.takes_depth for item in result.records)):
        raise InputError(f"{request.source}: using depth takes a recording with depth and poses, and a range model")
    result.notes.append(
        f"There is no odometry to fly by, so no pilot runs. Each frame is scored at {STATES} states, "
        f"sampled with seed {request.seed}. Time counts frames."
    )
    result.notes += [f"The first {SETTLING_FRAMES} frames of a sequence are not scored."] * footage.has_poses
    result.notes += [_SAW_DEPTH] * settings.use_depth
    scorers = [Scorer(record.perception, request.seed, record.tally) for record in result.records]
    with progress("scoring") as update:
        for index, still in enumerate(footage):
            update(0.0, f"{index:,} frames")
            observation, shown = still.observation(camera, settings.use_depth), index % STATES
            for record, scorer in zip(result.records, scorers, strict=True):
                half = index // FRAMES_PER_SCENE % 2
                query, outlook, labels = scorer.add(observation, still.level_from_camera, still.depth_m, half)
                velocity, acceleration = query.velocity_mps[[shown]], query.acceleration_mps2[[shown]]
                snapshot = Snapshot(
                    index,
                    replace(query, velocity_mps=velocity, acceleration_mps2=acceleration),
                    outlook.probabilities[shown],
                    None,
                    None if labels is None else labels[shown],
                    picture=outlook.picture,
                    true_m=still.depth_m,
                )
                record.add(Row(float(index), None, "", "", float(np.hypot(*velocity[0, :2]))), snapshot)
    result.skipped, result.notes = footage.skipped, result.notes + footage.notes
