"""`synfly turntable`."""

from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, Processes, Ray, Seed, parse_resolution, show
from synfly_core import InputError


def turntable(
    subjects: Annotated[
        list[str],
        typer.Argument(help="Mesh files (z up, x forward), multirotor types, `multirotors` or `distractors`."),
    ],
    out: Annotated[Path, typer.Option(help="A folder for the video and its tracks, or for the cut-outs.")],
    frames: Annotated[int, typer.Option(min=1, max=10**6, help="Of the video, or of each variant.")] = 240,
    resolution: Annotated[str, typer.Option(help="Of the camera.")] = "640x480",
    keyed: Annotated[bool, typer.Option("--keyed", help="Key random views at once, and write no video.")] = False,
    variants: Annotated[int, typer.Option(min=1, max=10**5, help="With --keyed: paints and proportions of each.")] = 1,
    seed: Seed = 0,
    processes: Processes = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Film meshes on a virtual green screen.

    Example: synfly turntable folding --out out/filmed
    """
    from synfly.datasets.filming import TRACKS, VIDEO, film_cutouts, film_video, subjects_of

    chosen, size = subjects_of(subjects), parse_resolution(resolution, 4096 * 2160)
    if keyed:
        cutouts = film_cutouts(chosen, variants, size, frames, seed, out, overwrite, ray or processes)
        show(
            {"cutouts": [str(out / cutout.file) for cutout in cutouts]}, as_json, f"{len(cutouts):,} cut-outs in {out}"
        )
        return
    if len(chosen) > 1 or variants > 1:
        raise InputError("a video shows one drone: pass --keyed for several")
    film_video(chosen[0], size, frames, seed, out, overwrite)
    show(
        {"frames": frames, "video": str(out / VIDEO), "tracks": str(out / TRACKS)},
        as_json,
        f"video: {out / VIDEO}\ntracks: {out / TRACKS}",
    )
