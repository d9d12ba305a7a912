"""Intersection over union: by class, averaged over classes, and over all pixels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from genesis_perception.segmentation.segmenter import Segmenter
from synfly_core import Array, InputError
from synfly_core.numbers import share
from synfly_io import Frame
from synfly_io.dataset import BACKGROUND, IGNORED


def confusion(truth: Array, answer: Array) -> Array:
    """Counts (256, 256) of pixels by their true class and the class given."""
    return np.bincount(truth.ravel().astype(np.int32) * 256 + answer.ravel(), minlength=256**2).reshape(256, 256)


def segmentation_scores(counts: Array, classes: list[str]) -> dict[str, Any]:
    """Global IoU is the sum of every class's intersection over the sum of their unions."""
    counts = counts[: len(classes)]
    right, true, said = counts.diagonal(), counts.sum(1), counts.sum(0)[: len(classes)]
    by_class = {
        name: {
            "iou": share(right[k], true[k] + said[k] - right[k]),
            "false_negative_rate": share(true[k] - right[k], true[k]),
            "false_positive_rate": share(said[k] - right[k], true.sum() - true[k]),
        }
        for k, name in enumerate(classes)
        if true[k]
    }
    return {
        "classes": by_class,
        "class_average_iou": share(sum(row["iou"] or 0.0 for row in by_class.values()), len(by_class)),
        "global_iou": share(right.sum(), 2 * true.sum() - right.sum()),
    }


def score_segmenter(segmenter: Segmenter, frames: Iterable[Frame], classes: list[str]) -> dict[str, Any]:
    """The model's classes are matched to the data's `classes` by name. Where those have one object, any is that."""
    if len(classes) == 2 and classes[0] == segmenter.classes[0] == BACKGROUND:
        ids = np.arange(len(segmenter.classes)).clip(0, 1)
    else:
        ids = np.array([classes.index(name) if name in classes else IGNORED for name in segmenter.classes])
    if (ids == IGNORED).all():
        raise InputError(
            f"the model's classes ({', '.join(segmenter.classes)}) are not the data's ({', '.join(classes)})"
        )
    counts = np.zeros((256, 256), np.int64)
    for frame in frames:
        counts += confusion(frame.classes, ids[segmenter.segment(frame.image)])
    return segmentation_scores(counts, classes)
