"""Real sequences with poses and true depth, in order, by colour and pose only. It needs SYNFLY_DATA.

Each frame but the first three is scored at three draws of 12 states, on the primitives that are in view and known.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from tables import header, row

from genesis_perception.collision.models import open_perception
from genesis_perception.collision.perception import Query
from genesis_perception.collision.ranging.scores import RangeTally
from genesis_perception.collision.scores import SETTLING_FRAMES
from motion_primitives import BLOCKED, FREE, UNKNOWN, label_primitives
from motion_primitives.grid import PASS_PROBABILITY
from synfly_core.frames import ORIGIN
from synfly_io.footage import Footage

DATA = Path(os.environ["SYNFLY_DATA"])
TOP_SPEEDS_MPS = {"hololens_office": 2.0, "kitti_0005": 3.5, "kitti_0013": 3.5}
STATES, POOL_PX, DRAWS = 12, 6, 3


def states(rng, top_mps):
    velocity, acceleration = np.zeros((2, DRAWS * STATES, 3))
    velocity[:, 0], velocity[:, 1] = rng.uniform(0, top_mps, len(velocity)), rng.normal(0, 0.2, len(velocity))
    acceleration[:, :2] = rng.uniform(-1, 1, (len(velocity), 2))
    return velocity, acceleration


def pooled(depth_m, camera):
    """By the nearest reading in each block."""
    rows, columns = np.array(depth_m.shape) // POOL_PX
    whole = np.where(depth_m > 0, depth_m, np.inf)[: rows * POOL_PX, : columns * POOL_PX]
    nearest_m = whole.reshape(rows, POOL_PX, columns, POOL_PX).min((1, 3))
    cropped = replace(camera.for_image(depth_m), width=whole.shape[1], height=whole.shape[0])
    return np.where(np.isfinite(nearest_m), nearest_m, 0), cropped.resized(columns, rows)


def scored(name, model):
    footage, perception, rng = Footage(DATA / "rgbd" / name), open_perception(model), np.random.default_rng(0)
    passed, labels, ranges = [], [], RangeTally()
    for index, still in enumerate(footage):
        tilt, motion = still.level_from_camera, states(rng, TOP_SPEEDS_MPS[name])
        outlook = perception.answer(Query(still.observation(footage.camera), tilt, ORIGIN, *motion))
        if index < SETTLING_FRAMES or still.depth_m is None:
            continue
        depth_m, camera = pooled(still.depth_m, footage.camera)
        truth = label_primitives(depth_m, camera, *motion, level_from_camera=tilt)
        in_view = label_primitives(np.full_like(depth_m, 60), camera, *motion, level_from_camera=tilt) == FREE
        counted = in_view & (truth != UNKNOWN)
        passed.append(outlook.probabilities[counted] < PASS_PROBABILITY)
        labels.append(truth[counted])
        if outlook.picture:
            ranges.add(outlook.picture, still.depth_m)
    passed, blocked, depths = np.concatenate(passed), np.concatenate(labels) == BLOCKED, ranges.scores()
    shares = blocked[passed].mean(), passed[~blocked].mean(), depths["within_25_percent"], depths["inside_interval"]
    return ["-" if share is None else f"{share:.1%}" for share in shares]


header("frames", "model", "false-safe", "pass rate", "pixels within 25%", "inside the 90% interval")
for name in TOP_SPEEDS_MPS:
    for model in sys.argv[1:] or ("range", "collision"):
        row(name, f"`{model}`", *scored(name, model))
