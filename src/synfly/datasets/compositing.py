"""Composites cut-outs and backgrounds into a data set."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from mav_detector.capture.backgrounds import store_backgrounds
from mav_detector.capture.composite import Compositor, Recipe
from mav_detector.capture.cutouts import Cutout
from synfly.jobs.parallel import Workers, run_jobs
from synfly_core import Camera, InputError
from synfly_core.camera import GUESSED_FOV_DEG
from synfly_core.output import whole_output
from synfly_io.dataset import CONTENTS, Dataset, Manifest, Shard, frames_per_shard, write_manifest, write_shard
from synfly_io.footage import Footage
from synfly_io.importing import FRAMES_PER_SCENE

_SHARDS_PER_JOB = 8
_JPEG_QUALITIES, _PAPER_QUALITY = (55, 96), 95
_LEAST_SIDE_PX = 32


def composite_dataset(
    cutouts: Sequence[Cutout],
    sources: Sequence[Footage],
    recipe: Recipe,
    frames: int,
    seed: int,
    out: Path,
    overwrite: bool = False,
    workers: Workers = None,
) -> Dataset:
    """A recipe's `size` of (0, 0) takes the backgrounds'. The frames depend on the seed alone."""
    for footage in sources if recipe.drone_width_m else ():
        if not (footage.has_depth and footage.camera):
            raise InputError(f"{footage.path} has no depth or no calibration, and --from-depth needs both")
    with whole_output(out, overwrite, CONTENTS) as folder, tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        backgrounds, size = store_backgrounds(
            sources, recipe.size if all(recipe.size) else None, Path(scratch), bool(recipe.drone_width_m)
        )
        recipe = replace(recipe, size=size)
        if min(size) < _LEAST_SIDE_PX or not 2 <= recipe.span_px[0] <= recipe.span_px[1] <= size[0]:
            raise InputError(
                f"frames of {size[0]}x{size[1]} must be {_LEAST_SIDE_PX} pixels or more each way, "
                "and drones 2 pixels to a frame's width"
            )
        compositor, camera = (
            Compositor(cutouts, backgrounds, recipe, Path(scratch)),
            Camera.from_fov(*size, GUESSED_FOV_DEG),
        )
        per_shard = frames_per_shard(camera)
        indexes = range(-(-frames // per_shard))
        step = max(_SHARDS_PER_JOB, len(cutouts) // 500)  # each job is sent the list of cut-outs
        jobs = [indexes[first : first + step] for first in indexes[::step]]
        work = partial(_composite_shards, compositor, recipe.paper, folder, seed, per_shard, frames)
        about = {
            "composited": asdict(recipe),
            "cutouts": len(cutouts),
            "backgrounds": [footage.path.resolve().name for footage in sources],
            "seed": seed,
        }
        shards = [shard for done in run_jobs("compositing", work, jobs, workers) for shard in done]
        write_manifest(
            folder,
            Manifest(
                camera=camera,
                calibrated=False,
                has_depth=False,
                has_boxes=True,
                classes=compositor.classes,
                recipe=about,
                shards=shards,
            ),
        )
    return Dataset(out)


def _composite_shards(
    compositor: Compositor, paper: bool, folder: Path, seed: int, per_shard: int, frames: int, indexes: range
) -> list[Shard]:
    shards = []
    for index in indexes:
        rng, numbers = (
            np.random.default_rng([seed, index]),
            range(index * per_shard, min((index + 1) * per_shard, frames)),
        )
        qualities = [_PAPER_QUALITY if paper else int(rng.integers(*_JPEG_QUALITIES)) for _ in numbers]
        shards.append(
            write_shard(
                folder, index, (compositor.frame(rng, number // FRAMES_PER_SCENE) for number in numbers), qualities
            )
        )
    return shards
