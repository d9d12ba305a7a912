"""`synfly composite`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, Processes, Ray, Seed, parse_resolution, positive, show
from synfly.commands.sources import Topic
from synfly_core import InputError
from synfly_core.numbers import numbers


class Preset(str, Enum):
    MIXED = "mixed"
    PAPER = "paper"


def composite(
    cutouts: Annotated[Path, typer.Argument(help="A folder from `synfly key`, or one that holds several.")],
    backgrounds: Annotated[list[Path], typer.Argument(help="Image folders, videos or bags. Each is used as often.")],
    frames: Annotated[int, typer.Option(min=1, max=10**9, help="How many to make.")],
    out: Annotated[Path, typer.Option(help="The data set's folder.")],
    preset: Annotated[Preset, typer.Option(help="Ours, or PennSyn2Real's.")] = Preset.MIXED,
    resolution: Annotated[
        str, typer.Option(help="Of the frames.", show_default="the backgrounds', up to 640 wide")
    ] = "",
    sizes: Annotated[
        str, typer.Option(metavar="LOW,HIGH", help="Of a drone, in pixels.", show_default="8 to 0.3 of the width")
    ] = "",
    from_depth: Annotated[
        float | None,
        typer.Option(metavar="WIDTH_M", callback=positive, help="Put a drone this wide only where the depth has room."),
    ] = None,
    sky: Annotated[
        float, typer.Option(min=0, max=1, help="The share of frames that get a drawn sky, with far drones.")
    ] = 0.0,
    name: Annotated[str, typer.Option(help="Give every drone this one class.")] = "",
    as_filmed: Annotated[
        bool, typer.Option("--as-filmed", help="Do not even out the classes and viewing angles.")
    ] = False,
    doubtful: Annotated[bool, typer.Option("--doubtful", help="Also use the cut-outs that `key` flagged.")] = False,
    image: Topic = "",
    seed: Seed = 0,
    processes: Processes = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Paste cut-outs onto backgrounds, with exact boxes, masks, classes and poses.

    Example: synfly composite out/cutouts my_photos --frames 20000 --out out/drones
    """
    from mav_detector.capture.composite import Recipe
    from mav_detector.capture.cutouts import read_cutouts
    from synfly.datasets.compositing import composite_dataset
    from synfly_io.bags import Topics
    from synfly_io.footage import Footage

    every = read_cutouts(cutouts)
    if not (used := [cutout for cutout in every if doubtful or not cutout.doubt]):
        raise InputError(f"every cut-out in {cutouts} is doubtful ({every[0].doubt}): check them, then pass --doubtful")
    low, high = numbers("--sizes", sizes, "LOW,HIGH") if sizes else (0, 0)
    size = parse_resolution(resolution) if resolution else (0, 0)
    recipe = Recipe(
        size, preset is Preset.PAPER, (low, high) if sizes else None, from_depth, not as_filmed, name or None, sky
    )
    sources = [Footage(path, topics=Topics(image)) for path in backgrounds]
    dataset = composite_dataset(used, sources, recipe, frames, seed, out, overwrite, ray or processes)
    about = {"frames": len(dataset), "dataset": str(out), "classes": dataset.manifest.classes[1:], "cutouts": len(used)}
    left_out = f"; {len(every) - len(used):,} doubtful ones left out" if len(used) < len(every) else ""
    show(about, as_json, f"{len(dataset):,} frames in {out}, from {len(used):,} cut-outs{left_out}")
