"""Replays a bag, or scores footage that has no real times."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from genesis_perception import CollisionPredictor
from genesis_perception.collision.predictor import Query
from genesis_perception.collision.scores import STATES, scored_states, true_labels
from mav_detector import Detector
from synfly.replay.bag_run import BagRun
from synfly.replay.drone_finder import DroneFinder
from synfly.replay.outputs import Outputs
from synfly.replay.record import ModelRecord, Row, Snapshot
from synfly.replay.steps import as_journalled, as_recorded
from synfly_core import Camera, InputError
from synfly_core.frames import ORIGIN
from synfly_core.observation import Observation
from synfly_core.progress import progress
from synfly_core.thinning import Thinned
from synfly_core.yaml_file import validated
from synfly_flight import StackSettings
from synfly_flight.safety.limits import limits_for
from synfly_io.bag_depth import BagDepth, DepthOptions
from synfly_io.bags import Bag, Topics, find_topics, is_bag
from synfly_io.bags.topics import first_messages
from synfly_io.footage import Footage
from synfly_io.image_messages import camera_from_message
from synfly_io.importing import FRAMES_PER_SCENE
from synfly_io.journal import Page

_MOST_PICTURES, _PICTURE_STRIDE = 300, 6


@dataclass(frozen=True)
class Request:
    source: Path
    models: list[str]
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
    timed = is_bag(request.source) if request.source.exists() else True
    names = [Path(model).name for model in request.models]
    finder = DroneFinder(Detector.load(request.detector)) if request.detector else None
    records = [
        ModelRecord(
            name if names.count(name) == 1 else model,
            CollisionPredictor.load(None if model == "collision" else model),
            Thinned(_MOST_PICTURES // len(names), _PICTURE_STRIDE if timed else 1),
            outputs.row,
            finder,
        )
        for name, model in zip(names, request.models, strict=True)
    ]
    result = Replay(request.source, records)
    if timed:
        _replay_bag(request, result, outputs)
    else:
        _score_stills(request, result)
    if finder:
        finder.finish()
    return result


def _replay_bag(request: Request, result: Replay, outputs: Outputs) -> None:
    bag, notes = Bag(request.source), result.notes
    topics = find_topics(bag, request.topics, request.camera is not None)
    aim_ahead = not (topics.goal_pose or topics.path or request.goal_m)
    if aim_ahead or request.goal_m or not topics.odometry:  # then this is not the flight that the journal tells of
        topics = replace(
            topics, journal="", engaged="", goal_pose="", path="", cmd_accel="" if request.goal_m else topics.cmd_accel
        )
        aim_ahead = not (request.goal_m and topics.odometry)
    first = first_messages(bag, {topics.camera_info, topics.journal} - {""})
    given = _flown_with(first.get(topics.journal)) | request.parameters
    by_model = [
        validated(StackSettings, limits_for(record.perception.settings.primitives) | given, "parameter")
        for record in result.records
    ]
    settings = by_model[0]
    if request.camera is None and topics.camera_info not in first:
        raise InputError(f"{bag.path} has no calibration for {topics.image}: pass one with --camera FILE")
    camera = request.camera or camera_from_message(first[topics.camera_info].message, settings.rectified)
    depth = BagDepth(bag, topics, request.depth) if topics.depth else None
    if not topics.odometry:
        notes.append(
            f"There is no odometry, so the vehicle is taken to fly level and straight at {request.speed_mps:g} m/s."
        )
    if aim_ahead:
        notes.append("There is no goal, so the pilot aims straight ahead.")
    notes += depth.notes if depth else ["There is no depth, so there are no true labels to score against."]
    run = BagRun(
        result.records, by_model, camera, depth, outputs, None if topics.odometry else request.speed_mps, aim_ahead
    )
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
    if depth and not result.records[0].labelled:
        notes.append(
            "No depth image is near enough in time to a colour image to label it. --depth-offset moves its clock."
        )
    gaps_s, latencies_s = np.diff(run.stamps_s), np.array(run.latencies_s)
    notes += bag.damage_notes()
    result.skipped, result.topics = (
        bag.skipped + run.skipped,
        {role: topic for role, topic in vars(topics).items() if topic},
    )
    result.timing = {
        "images": len(run.stamps_s),
        "duration_s": float(gaps_s[(gaps_s > 0) & (gaps_s < 3600)].sum()),
        "gaps": int((gaps_s > settings.timeout_s).sum()),
        "longest_gap_s": float(gaps_s.max(initial=0)),
        "median_latency_s": float(np.median(latencies_s)),
        "max_latency_s": float(latencies_s.max()),
    }


def _flown_with(first_page: Any) -> dict[str, Any]:
    try:
        return (Page.model_validate_json(first_page.message.data).settings or {}) if first_page else {}
    except ValidationError:
        return {}


def _score_stills(request: Request, result: Replay) -> None:
    """Each frame is scored at all the sampled states, and pictured at one of them."""
    mount = validated(StackSettings, request.parameters, "parameter").body_from_camera
    stills = Footage(request.source, request.camera, request.topics, request.depth, mount)
    if (camera := stills.camera) is None:
        raise InputError(f"{request.source} has no calibration: pass one with --camera FILE")
    result.notes.append(
        f"The frames have no real times, so no pilot runs. Each is scored at {STATES} states, "
        f"sampled with seed {request.seed}. Time counts frames."
    )
    states = [scored_states(record.perception, request.seed) for record in result.records]
    with progress("scoring") as update:
        for index, still in enumerate(stills):
            update(0.0, f"{index:,} frames")
            for record, (velocity, acceleration) in zip(result.records, states, strict=True):
                observation = Observation.still(still.image_rgb, camera.for_image(still.image_rgb))
                query = Query(observation, still.level_from_camera, ORIGIN, velocity, acceleration)
                (probabilities, view), labels, shown = record.perception.answer(query), None, index % STATES
                if still.depth_m is not None:
                    labels = true_labels(record.perception, query, still.depth_m)
                    hidden = view.blocks(record.perception.settings.primitives, velocity, acceleration)
                    record.tally.add(probabilities, labels, hidden, index // FRAMES_PER_SCENE % 2)
                one = replace(query, velocity_mps=velocity[[shown]], acceleration_mps2=acceleration[[shown]])
                row = Row(float(index), None, "", "", float(np.hypot(*velocity[shown, :2])))
                record.add(
                    row, Snapshot(index, one, probabilities[shown], None, None if labels is None else labels[shown])
                )
    result.skipped, result.notes = stills.skipped, result.notes + stills.notes
