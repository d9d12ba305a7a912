"""`synfly evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from synfly.commands.options import Json, Seed, show
from synfly_core.progress import progress

_COLUMNS = {
    "auroc": ("AUROC", ".4f"),
    "log_loss": ("log loss", ".4f"),
    "false_safe_rate": ("false-safe", ".2%"),
    "pass_rate": ("pass rate", ".1%"),
}


def evaluate(
    model: Annotated[str, typer.Argument(help="A model file, or a shipped model's name.")],
    dataset: Annotated[Path, typer.Argument(help="A data set with depth.")],
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score a model on a data set, beside a baseline that never sees the image.

    Example: synfly evaluate collision out/forest
    """
    from genesis_perception import CollisionPredictor
    from genesis_perception.scores import score_collision
    from synfly_core import Camera
    from synfly_io import Dataset, Frame

    predictor, data = CollisionPredictor.load(model), Dataset(dataset).with_depth()
    total = len(data)

    def frames() -> Iterator[tuple[Frame, Camera]]:
        with progress("scoring") as update:
            for done, frame in enumerate(data):
                update(done / total, f"{done:,} frames")
                yield frame, data.manifest.camera

    scores = score_collision(predictor, frames(), seed)
    show({"frames": total, "scores": scores}, as_json, f"{total:,} frames\n{scores_table(scores)}")


def scores_table(scores: dict[str, Any]) -> str:
    lines = [" " * 22 + "".join(f"{title:>12}" for title, _ in _COLUMNS.values())]
    for primitives in ("all", "in_view"):
        for who, parts in scores.items():
            row = parts[primitives]
            cells = ("-" if row[key] is None else format(row[key], form) for key, (_, form) in _COLUMNS.items())
            lines.append(f"{primitives:9}{who:13}".replace("_", "-") + "".join(f"{cell:>12}" for cell in cells))
    return "\n".join(lines)
