"""Writes a data set with boxes as COCO or YOLO."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from synfly_core import Array
from synfly_core.output import whole_output
from synfly_core.progress import progress
from synfly_io.coco import ANNOTATIONS
from synfly_io.dataset import BOX, CLASS, POSE, Dataset, Frame
from synfly_io.pictures import encoded

_MARK = "synfly_export.json"
_CONTENTS = (_MARK, "images", "labels", ANNOTATIONS, "data.yaml")
_JPEG_QUALITY = 95
_VALIDATION_SHARE = 0.1


def export_dataset(dataset: Dataset, form: str, out: Path, overwrite: bool = False) -> None:
    """YOLO's trainer needs a validation part, which is the last tenth."""
    about, total = dataset.with_boxes().manifest, len(dataset)
    width, height, names = about.camera.width, about.camera.height, about.classes[1:]
    images, annotations = list[dict[str, Any]](), list[dict[str, Any]]()
    with whole_output(out, overwrite, _CONTENTS) as folder, progress("exporting") as update:
        for index, frame in enumerate(dataset):
            part = (
                "" if form == "coco" else "val/" if index >= max(int((1 - _VALIDATION_SHARE) * total), 1) else "train/"
            )
            _write(folder / (file := f"images/{part}{index:08d}.jpg"), encoded(frame.image, ".jpg", _JPEG_QUALITY))
            if form == "coco":
                images.append({"id": index + 1, "file_name": file, "width": width, "height": height})
                annotations += [
                    {"id": len(annotations) + 1 + k, "image_id": index + 1} | _coco(frame, row, about.has_masks)
                    for k, row in enumerate(frame.objects)
                ]
            else:
                _write(
                    folder / f"labels/{part}{index:08d}.txt",
                    "".join(_yolo(row, width, height) for row in frame.objects).encode(),
                )
            update(index / total, f"{index:,} frames")
        if form == "coco":
            categories = [{"id": number, "name": name} for number, name in enumerate(names, 1)]
            _write(
                folder / ANNOTATIONS,
                json.dumps(
                    {"info": {}, "images": images, "annotations": annotations, "categories": categories}
                ).encode(),
            )
        else:
            _write(
                folder / "data.yaml",
                f"train: images/train\nval: images/val\nnames: {json.dumps(names, ensure_ascii=False)}\n".encode(),
            )
        _write(folder / _MARK, json.dumps(dataset.summary).encode())


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _yolo(row: Array, width: int, height: int) -> str:
    corners = (row[BOX].reshape(2, 2) / (width, height)).clip(0, 1)
    return (
        " ".join(
            [str(int(row[CLASS]) - 1), *(f"{value:.6f}" for value in (*corners.mean(0), *np.ptp(corners, axis=0)))]
        )
        + "\n"
    )


def _coco(frame: Frame, row: Array, with_mask: bool) -> dict[str, Any]:
    left, top, right, bottom = row[BOX].tolist()
    record = {
        "category_id": int(row[CLASS]),
        "bbox": [left, top, right - left, bottom - top],
        "area": (right - left) * (bottom - top),
        "iscrowd": 0,
    }
    if np.isfinite(row[POSE]).all():
        record["pose_deg"] = row[POSE].astype(float).round(2).tolist()
    if with_mask:
        mask, window = (
            np.zeros(frame.classes.shape, bool),
            np.s_[round(top) : round(bottom), round(left) : round(right)],
        )
        mask[window] = frame.classes[window] == row[CLASS]
        # COCO's run lengths go down the columns, and start with a run of background.
        edges = np.flatnonzero(np.diff(mask.T.ravel(), prepend=False))
        record |= {
            "area": int(mask.sum()),
            "segmentation": {"size": list(mask.shape), "counts": np.diff([0, *edges, mask.size]).tolist()},
        }
    return record
