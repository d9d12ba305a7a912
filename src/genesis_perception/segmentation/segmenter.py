"""Gives each pixel of an image one of a model's classes."""

from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from synfly_core import Array
from synfly_core.arrays import checked_image
from synfly_core.model_file import LONGEST_SIDE_PX, STEP_PX, open_model, provider_in_use
from synfly_core.resources import find_file
from synfly_core.yaml_file import Settings, validated
from synfly_io.dataset import BACKGROUND
from synfly_io.pictures import padded_to_multiple, resized

TASK = "segmentation"


class SegmenterSettings(Settings):
    classes: list[str] = Field(min_length=2, max_length=255)


class Segmenter:
    def __init__(self, path: Path, provider: str = "cpu") -> None:
        self._session, self.card = open_model(path, TASK, provider)
        self.classes = validated(SegmenterSettings, self.card.settings, f"{path}: card").classes
        self.provider = provider_in_use(self._session)

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, provider: str = "cpu") -> "Segmenter":
        """Load a model file, or a shipped model by name. Without a path, that is `warehouse_segmenter`."""
        return cls(find_file(path, "models", ".onnx", default="warehouse_segmenter"), provider)

    def segment(self, image_rgb: ArrayLike) -> Array:
        """Class ids, uint8 (height, width).

        A scene is seen at about the size that was trained on. Small objects before a background keep their pixels.
        """
        image, camera = checked_image(image_rgb), self.card.camera
        scale = np.sqrt(camera.width * camera.height / (image.shape[0] * image.shape[1]))
        if self.classes[0] == BACKGROUND:
            scale = min(LONGEST_SIDE_PX / max(image.shape), 1.0)
        height, width = (max(round(scale * side), 1) for side in image.shape[:2])
        padded = padded_to_multiple(resized(image, width, height), STEP_PX)
        classes = self._session.run(None, {"image": padded[None]})[0][0, :height, :width].argmax(-1).astype(np.uint8)
        return np.asarray(cv2.resize(classes, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT))
