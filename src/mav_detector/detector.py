"""Finds drones in an image."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from mav_detector.boxes import areas, intersections
from synfly_core import Array, InputError
from synfly_core.arrays import checked_image
from synfly_core.model_file import LONGEST_SIDE_PX, STEP_PX, open_model, provider_in_use
from synfly_core.resources import find_file
from synfly_core.yaml_file import Settings, validated
from synfly_io.pictures import padded_to_multiple, resized

TASK = "detection"
STRIDE_PX = 4
LARGEST_PX = 112  # a larger drone is looked for in the image at `SHRINK` of its size
SHRINK = 1 / 3
_MOST_CANDIDATES = 100
_INSIDE_SHARE = 0.6  # of the smaller of two boxes, which makes them one drone


class DetectorSettings(Settings):
    classes: list[str] = Field(min_length=1)
    threshold: float = Field(gt=0, lt=1)


@dataclass(frozen=True)
class Detection:
    box_xyxy: tuple[float, float, float, float]  # in the input's pixels; (0, 0) is the first one's outer corner
    score: float
    label: str


class Detector:
    def __init__(self, path: Path, provider: str = "cpu") -> None:
        self._session, self.card = open_model(path, TASK, provider)
        self.settings = validated(DetectorSettings, self.card.settings, f"{path}: card")
        self.provider = provider_in_use(self._session)

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, provider: str = "cpu") -> "Detector":
        """Load a model file, or a shipped model by name. Without a path, that is `mav_detector`."""
        return cls(find_file(path, "models", ".onnx", default="mav_detector"), provider)

    def detect(self, image_rgb: ArrayLike, threshold: float | None = None) -> list[Detection]:
        """The surest first. `threshold` replaces the one on the model's card."""
        image, threshold = checked_image(image_rgb), self.settings.threshold if threshold is None else threshold
        if not 0 < threshold <= 1:
            raise InputError(f"a threshold is above 0 and at most 1, not {threshold:g}")
        whole = np.tile(image.shape[1::-1], 2)
        image = _scaled(image, min(LONGEST_SIDE_PX / max(image.shape), 1.0))
        levels = [self._candidates(image, threshold, 0.0)]
        while max(image.shape) > 2 * LARGEST_PX:
            image = _scaled(image, SHRINK)
            levels.append(self._candidates(image, threshold, 0.8 * SHRINK * LARGEST_PX))
        boxes, scores, labels = map(np.concatenate, zip(*levels, strict=True))
        boxes, kept = boxes * whole, list[int]()
        same = intersections(boxes, boxes) > _INSIDE_SHARE * np.minimum.outer(areas(boxes), areas(boxes))
        for index in np.argsort(-scores).tolist():
            if not same[index, kept].any():
                kept.append(index)
        return [
            Detection(
                tuple(boxes[index].round(2).tolist()),
                round(float(scores[index]), 4),
                self.settings.classes[labels[index]],
            )
            for index in kept
        ]

    def _candidates(self, image: Array, threshold: float, least_px: float) -> tuple[Array, Array, Array]:
        """Boxes as shares of the image's sides, their scores and their classes."""
        answer = self._session.run(None, {"image": padded_to_multiple(image, STEP_PX)[None]})[0][0]
        rows, columns = np.nonzero(answer[0] >= threshold)
        cells = answer[:, rows, columns].astype(np.float64)
        middles, sides = (
            STRIDE_PX * (np.stack([columns, rows]) + 0.5 + cells[2:4]),
            STRIDE_PX * np.exp(cells[4:6].clip(max=8)),
        )
        boxes = (np.concatenate([middles - sides / 2, middles + sides / 2]).T / np.tile(image.shape[1::-1], 2)).clip(
            0, 1
        )
        peaks = np.flatnonzero((cells[0] >= cells[1]) & (sides.max(0) >= least_px) & (areas(boxes) > 0))
        best = peaks[np.argsort(-cells[0, peaks])[:_MOST_CANDIDATES]]
        return boxes[best], cells[0, best], cells[6:, best].argmax(0)


def _scaled(image: Array, scale: float) -> Array:
    return resized(image, *(max(round(scale * side), 1) for side in image.shape[1::-1]))
