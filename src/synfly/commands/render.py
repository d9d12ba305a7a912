"""`synfly render`."""

from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, Processes, Ray, Seed, Site, parse_resolution, positive, show
from synfly_core import InputError
from synfly_core.style import Style


def render(
    world: Annotated[str, typer.Argument(help="A shipped world's name, or a YAML file.")],
    frames: Annotated[int, typer.Option(min=1, max=10**9, help="How many to draw.")],
    out: Annotated[Path, typer.Option(help="The data set's folder.")],
    style: Annotated[Style, typer.Option(help="Keep `unseen` for scoring.")] = Style.RANDOMISED,
    gazebo: Annotated[bool, typer.Option("--gazebo", help="Record from Gazebo, which has a look of its own.")] = False,
    site: Site = None,
    clips: Annotated[
        bool, typer.Option("--clips", help="Film short flights with their poses, to train or score range from motion.")
    ] = False,
    fast: Annotated[bool, typer.Option("--fast", help="Film most clips at 4 to 12 m/s.")] = False,
    resolution: Annotated[
        str,
        typer.Option(
            help="Of the frames. Take 128x96 for a segmenter or a translator.",
            show_default="64x48, or 128x96 for clips",
        ),
    ] = "",
    fov: Annotated[float, typer.Option(min=10, max=170, callback=positive, help="The lens's width, degrees.")] = 90.0,
    camera: Annotated[Path | None, typer.Option(help="A calibration, in place of --fov. The width is kept.")] = None,
    seed: Seed = 0,
    processes: Processes = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a simulated data set of colour, depth and class.

    Example: synfly render forest --frames 20000 --out out/forest
    """
    from synfly.datasets.rendering import render_dataset
    from synfly_core import Camera
    from synfly_sim import World

    if (site is not None and not gazebo) or ((camera or clips) and gazebo):
        raise InputError("--site is for --gazebo, and --camera and --clips are for the built-in renderer")
    if fast and not clips:
        raise InputError("--fast is for --clips")
    width, height = parse_resolution(resolution or ("128x96" if clips else "64x48"))
    lens = Camera.load(camera).at_width(width) if camera else Camera.from_fov(width, height, fov)
    look, workers = None if gazebo else style, ray or processes
    dataset = render_dataset(
        World.load(world), look, lens, frames, seed, out, overwrite, workers, site, as_clips=clips, fast=fast
    )
    show({"frames": len(dataset), "dataset": str(out)}, as_json, f"{len(dataset):,} frames in {out}")
