"""`synfly train`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.evaluate import scores_table
from synfly.commands.options import Json, Overwrite, Seed, needs_extra, positive, show
from synfly_core.resources import find_file

app = typer.Typer(
    help="Train a network and export it.\n\nExample: synfly train collision out/forest --out out/mine.onnx"
)


class Preset(str, Enum):
    FIELD = "field"
    PAPER = "paper"


@app.command()
def collision(
    datasets: Annotated[list[Path], typer.Argument(help="Data sets with depth.")],
    out: Annotated[Path, typer.Option(help="The model file, ending in .onnx.")],
    preset: Annotated[Preset, typer.Option(help="Our network, or GeneSIS-RT's.")] = Preset.FIELD,
    minutes: Annotated[float, typer.Option(callback=positive, help="Time to train for. Export comes after.")] = 10.0,
    start_from: Annotated[str | None, typer.Option("--from", help="A model to fine-tune.")] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a collision predictor. After a kill, the same command continues.

    Example: synfly train collision out/forest --minutes 5 --out out/mine.onnx
    """
    from synfly_io import Dataset

    opened = [Dataset(path).with_depth() for path in datasets]
    start = find_file(start_from, "models", ".onnx") if start_from else None
    with needs_extra("train"):
        from genesis_perception.training.collision import train_collision
    card = train_collision(opened, out, preset.value, minutes, seed, overwrite, start)
    text = f"On held-out scenes:\n{scores_table(card.scores['held_out'])}\nmodel: {out}"
    show({"model": str(out), **card.model_dump()}, as_json, text)
