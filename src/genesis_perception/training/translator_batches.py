"""What a translator trains on: simulated frames, footage, and frames of the same world in varied looks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from genesis_perception.translation.translator import converter_inputs
from synfly_core import Array, Camera
from synfly_io import Dataset, Frame
from synfly_io.augmentation import relit
from synfly_io.pictures import cropped_to, resized
from synfly_io.split import Split


class Batch(NamedTuple):
    image: Tensor  # this and the next four are a converter's inputs
    parts: Tensor
    part_classes: Tensor
    dice: Tensor
    noise: Tensor
    real: Tensor
    varied: Tensor
    varied_classes: Tensor


@dataclass(frozen=True)
class Sources:
    simulated: Dataset
    footage: Dataset
    varied: Dataset | None  # None recolours the simulated frames
    camera: Camera

    def fitted(self, frame: Frame) -> Array:
        size = self.camera.width, self.camera.height
        return resized(cropped_to(frame.image, *size), *size)

    def classes_of(self, frame: Frame) -> Array:
        size = self.camera.width, self.camera.height
        return cv2.resize(cropped_to(frame.classes, *size), size, interpolation=cv2.INTER_NEAREST_EXACT)

    def varied_image(self, frame: Frame, rng: np.random.Generator) -> Array:
        return self.fitted(frame if self.varied else replace(frame, image=_recoloured(frame, rng)))

    def batches(self, sizes: tuple[int, int, int], rng: np.random.Generator) -> Iterator[Batch]:
        """`sizes` counts the simulated, the real and the varied frames of a batch."""
        sets = self.simulated, self.footage, self.varied or self.simulated
        streams = [(frame for frame, _ in Split([dataset], None).shuffled(rng)) for dataset in sets]
        while True:
            drawn, filmed, other = (list(islice(stream, size)) for stream, size in zip(streams, sizes, strict=True))
            inputs = converter_inputs(drawn, self.camera, len(self.simulated.manifest.classes), rng)
            steps = rng.choice([-1, 1], len(other))  # mirrored or not
            images = [
                relit(self.varied_image(frame, rng), rng)[:, ::step] for frame, step in zip(other, steps, strict=True)
            ]
            classes = [self.classes_of(frame)[:, ::step] for frame, step in zip(other, steps, strict=True)]
            rest = (
                np.array(column, np.uint8) for column in ([self.fitted(frame) for frame in filmed], images, classes)
            )
            yield Batch(*map(torch.from_numpy, (*inputs.values(), *rest)))


def _recoloured(frame: Frame, rng: np.random.Generator) -> Array:
    """A random colour and grain for each class, under the frame's own shading."""
    height, width = frame.classes.shape
    light = frame.image.mean(-1)
    light /= (np.bincount(frame.classes.ravel(), light.ravel()) / np.bincount(frame.classes.ravel()).clip(1))[
        frame.classes
    ] + 1
    cells = rng.integers(4, 40, 2)
    grain = cv2.resize(
        rng.standard_normal(cells, np.float32),
        (width, height),
        interpolation=int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC])),
    )
    colours = rng.uniform(20, 220, (256, 1)) * rng.uniform(0.7, 1.3, (256, 3))
    painted = colours[frame.classes] * (light * (1 + grain * rng.uniform(0, 0.3, 256)[frame.classes]))[..., None]
    return np.asarray(painted.clip(0, 255), np.uint8)
