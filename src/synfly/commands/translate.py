"""`synfly translate`."""

from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, Processes, Ray, Seed, show


def translate(
    model: Annotated[Path, typer.Argument(help="A translator.")],
    dataset: Annotated[Path, typer.Argument(help="A crude data set of the world that it was trained for.")],
    out: Annotated[Path, typer.Option(help="The new data set's folder.")],
    seed: Seed = 0,
    processes: Processes = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Convert a data set's images to the look of a place, and keep its labels.

    Example: synfly translate out/translator.onnx out/crude --out out/converted
    """
    from synfly.datasets.translating import translate_dataset
    from synfly_io import Dataset

    frames = len(translate_dataset(model, Dataset(dataset), out, seed, overwrite, ray or processes))
    show({"frames": frames, "dataset": str(out)}, as_json, f"{frames:,} frames in {out}")
