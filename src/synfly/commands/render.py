"""`synfly render`."""

from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, Processes, Ray, Seed, Site, parse_resolution, show
from synfly_core import InputError
from synfly_core.style import Style


def render(
    world: Annotated[str, typer.Argument(help="A shipped world's name, or a YAML file.")],
    frames: Annotated[int, typer.Option(min=1, max=10**9, help="How many to draw.")],
    out: Annotated[Path, typer.Option(help="The data set's folder.")],
    style: Annotated[Style, typer.Option(help="Keep `unseen` for scoring.")] = Style.RANDOMISED,
    gazebo: Annotated[bool, typer.Option("--gazebo", help="Record from Gazebo, which has a look of its own.")] = False,
    site: Site = None,
    resolution: Annotated[
        str, typer.Option(help="Of the frames. Take 128x96 for a segmenter or a translator.")
    ] = "64x48",
    camera: Annotated[
        Path | None, typer.Option(help="A calibration, in place of a 90 degree lens. The width is kept.")
    ] = None,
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

    if (site is not None and not gazebo) or (camera and gazebo):
        raise InputError("--site is for --gazebo, and --camera is for the built-in renderer")
    width, height = parse_resolution(resolution)
    lens = Camera.load(camera).at_width(width) if camera else Camera.from_fov(width, height, 90)
    dataset = render_dataset(
        World.load(world), None if gazebo else style, lens, frames, seed, out, overwrite, ray or processes, site
    )
    show({"frames": len(dataset), "dataset": str(out)}, as_json, f"{len(dataset):,} frames in {out}")
