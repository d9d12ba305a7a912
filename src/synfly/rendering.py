"""Renders a world into a data set."""

from functools import partial
from itertools import chain, count, islice
from pathlib import Path

from synfly.parallel import run_jobs
from synfly_core import Camera
from synfly_core.output import whole_output
from synfly_io.dataset import CONTENTS, SHARD_PIXELS, Dataset, Manifest, Shard, write_manifest, write_shard
from synfly_sim import Style, World
from synfly_sim.survey import FRAMES_PER_SCENE, HEIGHT_SPREAD_M, survey


def render_dataset(
    world: World,
    style: Style,
    camera: Camera,
    frames: int,
    seed: int,
    out: Path,
    overwrite: bool = False,
    processes: int | None = None,
) -> Dataset:
    """The frames depend on the seed alone, not on how many processes draw them."""
    per_shard = FRAMES_PER_SCENE * max(SHARD_PIXELS // (FRAMES_PER_SCENE * camera.width * camera.height), 1)
    with whole_output(out, overwrite, CONTENTS) as folder:
        work = partial(_render_shard, folder, world, style, camera, seed, per_shard, frames)
        manifest = Manifest(
            camera=camera,
            classes=world.classes,
            camera_height_m=(world.flying_height_m - HEIGHT_SPREAD_M, world.flying_height_m + HEIGHT_SPREAD_M),
            recipe={"world": world.name, "style": style.value, "seed": seed},
            shards=list(run_jobs("rendering shards", work, range(0, frames, per_shard), processes)),
        )
        write_manifest(folder, manifest)
    return Dataset(out)


def _render_shard(
    folder: Path, world: World, style: Style, camera: Camera, seed: int, per_shard: int, frames: int, first: int
) -> Shard:
    scenes = (survey(world, style, camera, seed, number) for number in count(first // FRAMES_PER_SCENE))
    return write_shard(folder, first // per_shard, islice(chain.from_iterable(scenes), min(per_shard, frames - first)))
