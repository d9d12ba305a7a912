"""How a site's model is made from simulated frames: the cameras to render with, and what to train on."""

from pathlib import Path

import numpy as np

from genesis_perception.collision.card import MODEL_CAMERA
from genesis_perception.training.collision import train_collision
from genesis_perception.training.segmenter import train_segmenter
from synfly_core import Array, Camera
from synfly_core.model_file import Card
from synfly_io import Dataset

SEGMENTATION_WIDTH_PX = 128  # also the translator's
_FINE_TUNING_RATE = 0.25
_FOOTAGE_SHARE = 0.35  # of a segmenter's frames


def camera_for(task: str, footage: Dataset) -> Camera:
    """The footage's lens. For collision, with as many pixels to a degree as the network has."""
    camera, width = footage.manifest.camera, SEGMENTATION_WIDTH_PX
    if task == "collision":
        width = int(np.clip(camera.width * MODEL_CAMERA.fx / camera.fx, MODEL_CAMERA.width, width))
    return camera.at_width(width)


def tilts_of(footage: Dataset) -> Array:
    return np.stack([frame.level_from_camera for frame in footage.sample(256)]).astype(np.float64)


def train_for_site(
    task: str,
    translated: tuple[Dataset, Dataset] | None,
    randomised: Dataset,
    collision_model: Path,
    out: Path,
    minutes: float,
    seed: int,
    overwrite: bool = False,
) -> Card:
    """`translated` has the converted frames and the footage as the translator labelled it, or is None after a collapse.

    A collision model is fine-tuned, with randomised frames for whatever the footage missed.
    A segmenter takes the labelled footage too.
    """
    if task == "collision":
        datasets = [*(translated or ())[:1], randomised]
        return train_collision(datasets, out, "field", minutes, seed, overwrite, collision_model, _FINE_TUNING_RATE)
    datasets = [randomised]
    if translated:
        converted, labelled = translated
        datasets = [
            converted,
            *[labelled] * max(round(_FOOTAGE_SHARE / (1 - _FOOTAGE_SHARE) * len(converted) / len(labelled)), 1),
        ]
    return train_segmenter(datasets, out, "light", minutes, seed, overwrite)
