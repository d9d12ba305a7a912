"""Turns frames into crops, with what the detector should answer at each cell."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mav_detector.boxes import areas
from mav_detector.detector import LARGEST_PX, SHRINK, STRIDE_PX
from synfly_core import Array
from synfly_core.model_file import LONGEST_SIDE_PX
from synfly_io import Frame
from synfly_io.augmentation import Crop, relit
from synfly_io.dataset import BOX, CLASS
from synfly_io.pictures import resized

BATCH = 24
_CROP = 144, 112
_LEAST_SHOWN = 0.6  # of a box that the crop cuts: less is neither a drone nor background
_MOST_CROPS_A_FRAME = 4


class Batch(NamedTuple):
    image: Tensor
    heat: Tensor  # 1 at a middle, falling off around it; -1 where nothing is learnt
    boxes: Tensor
    kinds: Tensor


def batches(frames: Iterator[Frame], rng: np.random.Generator) -> Iterator[Batch]:
    def examples() -> Iterator[tuple[Array, ...]]:
        for frame in frames:
            for _ in range(min(1 + frame.image.size // (8 * 3 * _CROP[0] * _CROP[1]), _MOST_CROPS_A_FRAME)):
                yield _example(_at_a_level(frame, rng), rng)

    stream = examples()
    while True:
        yield Batch(*(torch.from_numpy(np.stack(column)) for column in zip(*islice(stream, BATCH), strict=True)))


def _at_a_level(frame: Frame, rng: np.random.Generator) -> Frame:
    """The frame at the size at which `Detector` would find one of its drones."""
    scale = min(LONGEST_SIDE_PX / max(frame.image.shape), 1.0)
    if len(frame.objects):
        side = np.ptp(frame.objects[rng.integers(len(frame.objects)), BOX].reshape(2, 2), axis=0).max()
        while side * scale > LARGEST_PX:
            scale *= SHRINK
    if scale == 1:
        return frame
    objects = frame.objects.copy()
    objects[:, BOX] *= scale
    return replace(
        frame, image=resized(frame.image, *(round(scale * side) for side in frame.image.shape[1::-1])), objects=objects
    )


def _example(frame: Frame, rng: np.random.Generator) -> tuple[Array, ...]:
    crop, (columns, rows) = Crop.random(rng, frame, _CROP), (side // STRIDE_PX for side in _CROP)
    heat, boxes, kinds = (
        np.zeros((rows, columns), np.float32),
        np.zeros((4, rows, columns), np.float32),
        np.zeros((rows, columns), np.int64),
    )
    whole = crop.boxes(frame.objects[:, BOX]) / STRIDE_PX
    shown, x, y = whole.clip(0, (columns, rows) * 2), np.arange(columns) + 0.5, np.arange(rows)[:, None] + 0.5
    for (left, top, right, bottom), part, kind in zip(
        shown, areas(shown) / areas(whole), frame.objects[:, CLASS], strict=True
    ):
        width, height, middle_x, middle_y = right - left, bottom - top, (left + right) / 2, (top + bottom) / 2
        if part < _LEAST_SHOWN or max(width, height) * STRIDE_PX > 1.25 * LARGEST_PX:
            heat[
                (left - 0.5 < x) & (x < right + 0.5) & (top - 0.5 < y) & (y < bottom + 0.5) & (heat == 0) & (part > 0)
            ] = -1
            continue
        across, down = (
            (x - int(middle_x) - 0.5) / max(0.13 * width, 0.6),
            (y - int(middle_y) - 0.5) / max(0.13 * height, 0.6),
        )
        bell = np.exp(-(across**2 + down**2) / 2)
        owned = bell > np.maximum(heat, 0.01)
        wanted = np.broadcast_arrays(middle_x - x, middle_y - y, np.log(width), np.log(height))
        heat[owned], boxes[:, owned], kinds[owned] = bell[owned], np.stack(wanted)[:, owned], kind - 1
    return relit(crop.image(frame.image), rng), heat, boxes, kinds
