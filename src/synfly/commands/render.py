"""`synfly render`."""

from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, Processes, Seed, parse_resolution, show
from synfly_core import Camera
from synfly_sim import Style, World


def render(
    world: Annotated[str, typer.Argument(help="A shipped world's name, or a YAML file.")],
    frames: Annotated[int, typer.Option(min=1, max=10**9, help="How many to draw.")],
    out: Annotated[Path, typer.Option(help="The data set's folder.")],
    style: Annotated[Style, typer.Option(help="Keep `unseen` for scoring.")] = Style.RANDOMISED,
    gazebo: Annotated[bool, typer.Option("--gazebo", help="Record from Gazebo, which has a look of its own.")] = False,
    resolution: Annotated[str, typer.Option(help="Of a camera with a 90 degree lens.")] = "64x48",
    seed: Seed = 0,
    processes: Processes = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a simulated data set of colour, depth and class.

    Example: synfly render forest --frames 20000 --out out/forest
    """
    from synfly.rendering import render_dataset

    camera = Camera.from_fov(*parse_resolution(resolution), 90)
    dataset = render_dataset(
        World.load(world), None if gazebo else style, camera, frames, seed, out, overwrite, processes
    )
    show({"frames": len(dataset), "dataset": str(out)}, as_json, f"{len(dataset):,} frames in {out}")
