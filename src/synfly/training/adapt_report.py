"""The page that `adapt` writes: simulated, converted and real frames side by side, and the model's answers."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from genesis_perception import CollisionPredictor, Segmenter
from genesis_perception.collision.overlay import draw_primitives
from genesis_perception.collision.perception import Query
from genesis_perception.translation import signals
from motion_primitives.grid import PASS_PROBABILITY
from synfly.reports.pages import jpeg_text, write_page
from synfly_core import Array, Camera
from synfly_core.frames import ORIGIN
from synfly_core.observation import Observation
from synfly_io import Dataset, Frame
from synfly_io.pictures import resized
from synfly_sim.look import class_colours

_ROWS, _COMPARED_FRAMES, _WIDTH_PX = 8, 200, 256
_CRUISE_MPS = np.array([[2.0, 0.0, 0.0]])


def write_adapt_report(
    path: Path,
    result: dict[str, Any],
    footage_name: str,
    world_name: str,
    crude: Dataset,
    converted: Dataset,
    footage: Dataset,
    model: Path,
    earlier: Path,
) -> None:
    camera, real, comparison = footage.manifest.camera, footage.sample(_ROWS), None
    if result["task"] == "collision":
        predictors = CollisionPredictor(model), CollisionPredictor(earlier)
        answers = [
            draw_primitives(
                query := _query(frame, camera),
                predictors[0].settings.primitives,
                predictors[0].answer(query).probabilities[0],
                None,
            )
            for frame in real
        ]
        queries = [_query(frame, camera) for frame in footage.sample(_COMPARED_FRAMES)]
        new, old = (
            np.array([predictor.answer(query).probabilities < PASS_PROBABILITY for query in queries], np.uint8)
            for predictor in predictors
        )
        comparison = {"adapted": new.mean(), "before": old.mean(), "agreement": signals.agreement(new, old)}
        legend = {}
    else:
        segmenter = Segmenter(model)
        colours = (255 * class_colours(len(segmenter.classes))).astype(np.uint8)
        answers = [cv2.addWeighted(frame.image, 0.4, colours[segmenter.segment(frame.image)], 0.6, 0) for frame in real]
        legend = {name: colour.tobytes().hex() for name, colour in zip(segmenter.classes, colours, strict=True)}
    columns = [[frame.image for frame in frames] for frames in (crude.sample(_ROWS), converted.sample(_ROWS), real)]
    rows = [[_text(image) for image in row] for row in zip(*columns, answers, strict=True)]
    write_page(
        path,
        "adapt.html",
        result=result,
        footage=footage_name,
        world=world_name,
        rows=rows,
        comparison=comparison,
        legend=legend,
    )


def _query(frame: Frame, camera: Camera) -> Query:
    observation = Observation.still(frame.image, camera)
    return Query(observation, frame.level_from_camera, ORIGIN, _CRUISE_MPS, 0 * _CRUISE_MPS)


def _text(image: Array) -> str:
    return jpeg_text(resized(image, _WIDTH_PX, round(_WIDTH_PX * len(image) / image.shape[1])), 85)
