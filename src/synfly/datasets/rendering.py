"""Renders a world into a data set."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from synfly.jobs.parallel import Workers, run_jobs
from synfly_core import Array, Camera
from synfly_core.frames import IDENTITY
from synfly_core.output import whole_output
from synfly_io.dataset import CONTENTS, Dataset, Frame, Manifest, Shard, frames_per_shard, write_manifest, write_shard
from synfly_sim import Style, World, clips
from synfly_sim import survey as built_in
from synfly_sim.camera_path import HEIGHTS_M
from synfly_sim.gazebo import survey as gazebo

Survey = Callable[[int], Iterator[Frame]]  # a scene's frames, by its number


def render_dataset(
    world: World,
    style: Style | None,
    camera: Camera,
    frames: int,
    seed: int,
    out: Path,
    overwrite: bool = False,
    workers: Workers = None,
    site: int | None = None,
    tilts: Array = IDENTITY[None],
    as_clips: bool = False,
    fast: bool = False,
) -> Dataset:
    """A `style` of None is Gazebo's, which takes a `site` and no `tilts`.

    The frames depend on the seed alone, not on how many processes draw them.
    """
    survey: Survey = (
        partial(built_in.survey, world, style, camera, tilts, seed)
        if style
        else partial(gazebo.survey, world, camera, site, seed)
    )
    per_scene = (built_in if style else gazebo).FRAMES_PER_SCENE
    if as_clips and style:
        survey, per_scene = partial(clips.film_scene, world, style, camera, fast, seed), clips.FRAMES_PER_SCENE
    scenes = max(frames_per_shard(camera) // per_scene, 1) if style else 1
    with whole_output(out, overwrite, CONTENTS) as folder:
        work = partial(_render_shard, folder, survey, scenes, per_scene, frames)
        manifest = Manifest(
            camera=camera,
            classes=world.classes,
            has_poses=as_clips,
            camera_height_m=HEIGHTS_M
            if as_clips
            else (
                world.flying_height_m - built_in.HEIGHT_SPREAD_M,
                world.flying_height_m + built_in.HEIGHT_SPREAD_M,
            ),
            recipe={"world": world.name, "style": style.value if style else "gazebo", "seed": seed}
            | ({"fast": True} if fast else {})
            | ({} if site is None else {"site": site}),
            shards=list(run_jobs("rendering shards", work, range(-(-frames // (scenes * per_scene))), workers)),
        )
        write_manifest(folder, manifest)
    return Dataset(out)


def _render_shard(folder: Path, survey: Survey, scenes: int, per_scene: int, frames: int, index: int) -> Shard:
    drawn = chain.from_iterable(map(survey, range(index * scenes, (index + 1) * scenes)))
    return write_shard(folder, index, islice(drawn, frames - index * scenes * per_scene))
