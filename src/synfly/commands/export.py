"""`synfly export`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, show


class Format(str, Enum):
    COCO = "coco"
    YOLO = "yolo"


def export(
    dataset: Annotated[Path, typer.Argument(help="A data set with boxes.")],
    out: Annotated[Path, typer.Option(help="A folder for the images and their labels.")],
    form: Annotated[Format, typer.Option("--format", help="COCO's also holds masks and poses.")] = Format.COCO,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a data set of drones for another trainer.

    Example: synfly export out/drones --format yolo --out out/drones_yolo
    """
    from synfly_io import Dataset
    from synfly_io.exporting import export_dataset

    export_dataset(opened := Dataset(dataset), form.value, out, overwrite)
    show({"frames": len(opened), "folder": str(out)}, as_json, f"{len(opened):,} frames in {out}")
