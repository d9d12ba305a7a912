"""`synfly evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from synfly.commands.options import Json, Seed, Threshold, show
from synfly.commands.score_tables import scores_table
from synfly_core import InputError
from synfly_core.resources import find_file


def evaluate(
    model: Annotated[str, typer.Argument(help="A model file, or a shipped model's name.")],
    dataset: Annotated[Path, typer.Argument(help="A data set with depth, masks or boxes, as the model needs.")],
    threshold: Threshold = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score a range or collision model, a segmenter or a detector on a data set.

    Example: synfly evaluate range out/clips
    """
    from synfly_core.model_file import open_model
    from synfly_core.progress import progress
    from synfly_io import Dataset, Frame

    path, data = find_file(model, "models", ".onnx"), Dataset(dataset)
    task, total, about = open_model(path, None)[1].task, len(data), data.manifest
    if threshold and task != "detection":
        raise InputError(f"--threshold is for detectors, and {model} is a {task} model")

    def frames(checked: Dataset) -> Iterator[Frame]:
        with progress("scoring") as update:
            for done, frame in enumerate(checked):
                update(done / total, f"{done:,} frames")
                yield frame

    scores: dict[str, Any]
    if task in ("collision", "range"):
        from genesis_perception.collision.models import open_perception
        from genesis_perception.collision.scores import score_collision

        if task == "range":
            data.with_poses()
        scores = score_collision(
            open_perception(path), ((frame, about.camera) for frame in frames(data.with_depth())), seed
        )
    elif task == "segmentation":
        from genesis_perception import Segmenter
        from genesis_perception.segmentation.scores import score_segmenter

        scores = score_segmenter(Segmenter(path), frames(data.with_masks()), about.classes)
    elif task == "detection":
        from mav_detector import Detector
        from mav_detector.scores import score_detector

        scores = score_detector(Detector(path), frames(data.with_boxes()), about.classes, threshold)
    else:
        raise InputError(
            f"{model} is a {task} model, which has no labels to be scored on: `synfly info` shows its signals"
        )
    show({"frames": total, "scores": scores}, as_json, f"{total:,} frames\n{scores_table(task, scores)}")
