"""`synfly train`."""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from synfly.commands.options import Json, Minutes, Overwrite, Seed, Threshold, positive, show
from synfly.commands.score_tables import scores_table
from synfly_core.resources import find_file

if TYPE_CHECKING:
    from synfly_core.model_file import Card

app = typer.Typer(
    help="Train a network and export it. After a kill, the same command continues.\n\n"
    "Example: synfly train collision out/forest --out out/mine.onnx"
)

Model = Annotated[Path, typer.Option(help="The model file, ending in .onnx.")]
StartFrom = Annotated[str | None, typer.Option("--from", help="A model to fine-tune: a file, or a shipped one's name.")]
Backbone = Annotated[str | None, typer.Option(help="One of timm's models.", show_default="the preset's")]
Scratch = Annotated[bool, typer.Option("--scratch", help="Start from random weights, and download nothing.")]


class CollisionPreset(str, Enum):
    FIELD = "field"
    PAPER = "paper"


class SegmenterPreset(str, Enum):
    LIGHT = "light"
    PAPER = "paper"


class TranslatorPreset(str, Enum):
    SWATCHES = "swatches"
    LIGHT = "light"
    PAPER = "paper"


@app.command("range")
def range_model(
    datasets: Annotated[list[Path], typer.Argument(help="Data sets with depth and poses: `synfly render --clips`.")],
    out: Model,
    fast: Annotated[bool, typer.Option("--fast", help="For the fast model's wider grid and higher speeds.")] = False,
    minutes: Minutes = 10.0,
    start_from: StartFrom = None,
    rate: Annotated[
        float | None,
        typer.Option(
            max=2, callback=positive, help="A share of the learning rate.", show_default="1, or 0.2 with --from"
        ),
    ] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train the network that measures range by motion.

    Example: synfly train range out/clips --from range --minutes 5 --out out/mine.onnx
    """
    from synfly_io import Dataset

    opened, start = [Dataset(path).with_depth().with_poses() for path in datasets], _model(start_from)
    from genesis_perception.training.range import train_range

    _show(train_range(opened, out, minutes, seed, overwrite, start, fast, rate), out, as_json)


@app.command()
def collision(
    datasets: Annotated[list[Path], typer.Argument(help="Data sets with depth.")],
    out: Model,
    preset: Annotated[CollisionPreset, typer.Option(help="Our network, or GeneSIS-RT's.")] = CollisionPreset.FIELD,
    fast: Annotated[bool, typer.Option("--fast", help="For the fast model's wider grid and higher speeds.")] = False,
    minutes: Minutes = 10.0,
    start_from: StartFrom = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a collision predictor that answers from one frame.

    Example: synfly train collision out/forest --minutes 5 --out out/mine.onnx
    """
    from genesis_perception.collision.predictor import find_collision_model
    from synfly_io import Dataset

    opened = [Dataset(path).with_depth() for path in datasets]
    start = find_collision_model(start_from) if start_from else None
    from genesis_perception.training.collision import train_collision

    _show(train_collision(opened, out, preset.value, minutes, seed, overwrite, start, fast=fast), out, as_json)


@app.command()
def segmenter(
    datasets: Annotated[list[Path], typer.Argument(help="Data sets with masks of the same classes.")],
    out: Model,
    preset: Annotated[SegmenterPreset, typer.Option(help="Ours, or DeepLabv2.")] = SegmenterPreset.LIGHT,
    backbone: Backbone = None,
    scratch: Scratch = False,
    minutes: Minutes = 10.0,
    start_from: StartFrom = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a segmenter of a world's classes, or of drones.

    Example: synfly train segmenter out/warehouse --minutes 5 --out out/segmenter.onnx
    """
    from synfly_io import Dataset

    opened, start = [Dataset(path).with_masks() for path in datasets], _model(start_from)
    from genesis_perception.training.segmenter import train_segmenter

    _show(
        train_segmenter(opened, out, preset.value, minutes, seed, overwrite, start, backbone, not scratch), out, as_json
    )


@app.command()
def detector(
    datasets: Annotated[list[Path], typer.Argument(help="Data sets with boxes of the same classes.")],
    out: Model,
    start_from: StartFrom = None,
    shots: Annotated[
        int | None, typer.Option(min=1, help="Use only enough frames to show each class this often.")
    ] = None,
    backbone: Backbone = None,
    scratch: Scratch = False,
    threshold: Threshold = None,
    minutes: Minutes = 10.0,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a drone detector.

    Example: synfly train detector out/drones --from mav_detector --minutes 5 --out out/detector.onnx
    """
    from synfly_io import Dataset

    opened, start = [Dataset(path).with_boxes() for path in datasets], _model(start_from)
    from mav_detector.training.detector import train_detector

    _show(
        train_detector(opened, out, minutes, seed, overwrite, start, shots, backbone, not scratch, threshold),
        out,
        as_json,
    )


@app.command()
def translator(
    simulated: Annotated[Path, typer.Argument(help="A data set from `synfly render --style crude`.")],
    footage: Annotated[Path, typer.Argument(help="A data set from `synfly import`. It needs no labels.")],
    out: Model,
    preset: Annotated[
        TranslatorPreset, typer.Option(help="Ours, a CycleGAN for a CPU, or GeneSIS-RT's.")
    ] = TranslatorPreset.SWATCHES,
    randomised: Annotated[
        Path | None, typer.Option(help="A randomised data set of the same world, which helps.")
    ] = None,
    minutes: Minutes = 10.0,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a translator from a crude world to the look of a place. Its samples are redrawn beside it as it goes.

    Example: synfly train translator out/crude out/footage --minutes 5 --out out/translator.onnx
    """
    from synfly_io import Dataset

    drawn, filmed, varied = Dataset(simulated), Dataset(footage), Dataset(randomised) if randomised else None
    from genesis_perception.training.translator import SAMPLES, train_translator

    card = train_translator(drawn, filmed, out, preset.value, minutes, seed, overwrite, varied)
    _show(card, out, as_json, f"{scores_table(card.task, card.scores)}\nsamples: {out.with_suffix(SAMPLES)}\n")


def _model(name: str | None) -> Path | None:
    return find_file(name, "models", ".onnx") if name else None


def _show(card: "Card", out: Path, as_json: bool, text: str = "") -> None:
    if "held_out" in card.scores:
        text = f"On held-out frames:\n{scores_table(card.task, card.scores['held_out'])}\n"
    show({"model": str(out), **card.model_dump()}, as_json, f"{text}model: {out}")
