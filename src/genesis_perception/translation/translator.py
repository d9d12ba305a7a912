"""Converts simulated frames to the look of a place."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from pydantic import Field

from synfly_core import Array, Camera
from synfly_core.model_file import open_model
from synfly_core.yaml_file import Settings, validated
from synfly_io import Frame
from synfly_io.pictures import resized

TASK = "translation"
SWATCHES = 64  # of each class
OWN_PARTS = 16  # the largest surfaces are each painted by themselves, and the rest a class at a time
_DEPTH_JUMP = 1.15  # between neighbouring pixels of two surfaces


class TranslatorSettings(Settings):
    classes: list[str] = Field(min_length=2)


class Translator:
    def __init__(self, path: Path, provider: str = "auto") -> None:
        self._session, self.card = open_model(path, TASK, provider)
        self.classes = validated(TranslatorSettings, self.card.settings, f"{path}: card").classes

    def convert(self, frame: Frame, rng: np.random.Generator) -> Array:
        inputs = converter_inputs([frame], self.card.camera, len(self.classes), rng)
        converted = self._session.run(None, {item.name: inputs[item.name] for item in self._session.get_inputs()})[0][0]
        return resized(cv2.convertScaleAbs(converted.clip(0), alpha=255), *frame.image.shape[1::-1])


def converter_inputs(
    frames: Sequence[Frame], camera: Camera, classes: int, rng: np.random.Generator
) -> dict[str, Array]:
    """What any translator's network may take: the image, its surfaces and their classes, and randomness."""
    size, count = (camera.width, camera.height), len(frames)
    parts, part_classes = zip(*(_parts(frame, classes) for frame in frames), strict=True)
    return {
        "image": np.stack([resized(frame.image, *size) for frame in frames]),
        "parts": np.stack([cv2.resize(part, size, interpolation=cv2.INTER_NEAREST_EXACT) for part in parts]).astype(
            np.int64
        ),
        "part_classes": np.stack(part_classes),
        "dice": rng.random((count, classes + OWN_PARTS, SWATCHES), np.float32),
        "noise": rng.standard_normal((count, camera.height // 2, camera.width // 2, 2), np.float32),
    }


def _parts(frame: Frame, classes: int) -> tuple[Array, Array]:
    """Each pixel's part, and each part's class. A pillar before a pillar is another part, so its outline survives."""
    labels, depth_m, square = frame.classes, frame.depth_m, np.ones((2, 2), np.uint8)
    # The ground and the sky recede too fast to be cut by depth, and nothing of their own class hides them.
    cut = (cv2.dilate(depth_m, square) > _DEPTH_JUMP * cv2.erode(depth_m, square)) & (labels > 1)
    cut |= cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, square) > 0
    count, numbered = cv2.connectedComponents((~cut).view(np.uint8), connectivity=4)
    patches = np.asarray(numbered, np.intp)
    areas = np.bincount(patches.ravel(), (labels > 1).ravel() & ~cut.ravel(), count)
    largest = np.argsort(-areas)[: min(OWN_PARTS, np.count_nonzero(areas))]
    class_of, slot_of = np.zeros(count, np.int64), np.zeros(count, np.uint16)
    class_of[patches], slot_of[largest] = labels, classes + np.arange(len(largest))
    part_classes = np.concatenate([np.arange(classes), class_of[largest], np.zeros(OWN_PARTS - len(largest), np.int64)])
    slots = slot_of[patches]
    slots = np.where(cut, cv2.dilate(slots, square, anchor=(0, 0)), slots)  # a cut pixel joins the part after it
    return np.where((slots > 0) & (part_classes[slots] == labels), slots, labels).astype(np.uint16), part_classes
