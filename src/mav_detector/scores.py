"""Detection scores: COCO's AP, and counts at the model's threshold, by overlap and by centre-in-box."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from mav_detector.boxes import centres_inside, overlaps
from mav_detector.detector import Detector
from synfly_core import Array, InputError
from synfly_core.numbers import share
from synfly_io import Frame
from synfly_io.dataset import BOX, CLASS

_LEAST_SCORE = 0.02  # of the detections that AP is taken over
_RULES = {
    "iou_50": lambda said, true: np.where((found := overlaps(said, true)) >= 0.5, found, 0),
    "centre_in_box": centres_inside,
}


def score_detector(
    detector: Detector, frames: Iterable[Frame], classes: list[str], threshold: float | None = None
) -> dict[str, Any]:
    """`classes` are the data's, background first. If the model or the data has only one, any drone is that one."""
    names, threshold = classes[1:], threshold or detector.settings.threshold
    merged = len(names) <= 1 or len(detector.settings.classes) == 1
    if not merged and not set(names) & set(detector.settings.classes):
        raise InputError(
            f"the model's classes ({', '.join(detector.settings.classes)}) are not the data's ({', '.join(names)})"
        )
    names = ["drone"] if merged else list(dict.fromkeys([*names, *detector.settings.classes]))
    truths, answers, counts, images = [], [], Counter[str](), 0
    for images, frame in enumerate(frames, 1):
        found = detector.detect(frame.image, min(_LEAST_SCORE, threshold))
        said, true = np.reshape([item.box_xyxy for item in found], (-1, 4)), frame.objects[:, BOX]
        said_ids = np.array([1 if merged else names.index(item.label) + 1 for item in found], int)
        true_ids = np.ones(len(true), int) if merged else frame.objects[:, CLASS].astype(int)
        truths += [_record(images, *pair) for pair in zip(true, true_ids, strict=True)]
        answers += [
            _record(images, box, name) | {"score": item.score}
            for box, name, item in zip(said, said_ids, found, strict=True)
        ]
        sure = sum(item.score >= threshold for item in found)
        counts.update(said=sure, true=len(true))
        for rule, fits in _RULES.items():
            counts[rule] += _matches(fits(said[:sure], true) * (said_ids[:sure, None] == true_ids))
    rates = {
        rule: {
            "precision": share(counts[rule], counts["said"]),
            "recall": share(counts[rule], counts["true"]),
            "f1": share(2 * counts[rule], counts["said"] + counts["true"]),
            "false_alarms_per_image": share(counts["said"] - counts[rule], images),
        }
        for rule in _RULES
    }
    return {**_average_precisions(truths, answers, images, names), "threshold": threshold, **rates}


def _matches(fits: Array) -> int:
    """The surest detection takes the true box that fits it best, and so on down."""
    free = np.ones(fits.shape[1], bool)
    for row in fits:
        if (row * free).any():
            free[(row * free).argmax()] = False
    return int((~free).sum())


def _record(image: int, box: Array, class_id: int) -> dict[str, Any]:
    left, top, right, bottom = box.tolist()
    size = [right - left, bottom - top]
    return {
        "image_id": image,
        "category_id": int(class_id),
        "bbox": [left, top, *size],
        "area": size[0] * size[1],
        "iscrowd": 0,
    }


def _average_precisions(
    truths: list[dict[str, Any]], answers: list[dict[str, Any]], images: int, names: list[str]
) -> dict[str, Any]:
    present = sorted({truth["category_id"] for truth in truths})
    by_overlap = np.zeros((10, len(names)))
    if truths and answers:
        truth = COCO(
            {
                "images": [{"id": image} for image in range(1, images + 1)],
                "categories": [{"id": number, "name": name} for number, name in enumerate(names, 1)],
                "annotations": [record | {"id": number} for number, record in enumerate(truths, 1)],
            }
        )
        evaluation = COCOeval_faster(truth, truth.loadRes(answers), "bbox", print_function=lambda *_: None)
        evaluation.evaluate()
        evaluation.accumulate()
        by_overlap = evaluation.eval["precision"][:, :, :, 0, -1].mean(1)  # at all sizes, and 100 detections an image
    by_class = {
        names[k - 1]: {"ap": float(by_overlap[:, k - 1].mean()), "ap50": float(by_overlap[0, k - 1])} for k in present
    }
    means = {key: share(sum(row[key] for row in by_class.values()), len(by_class)) for key in ("ap", "ap50")}
    return means | {"classes": by_class}
