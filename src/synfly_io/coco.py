"""Reads the boxes of a COCO annotation file."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from synfly_core import Array, InputError
from synfly_core.json_file import read_json
from synfly_core.yaml_file import validated
from synfly_io.dataset import BACKGROUND, IGNORED, as_objects
from synfly_io.pictures import natural_key

ANNOTATIONS = "annotations.json"


class _Record(BaseModel):
    """Tools add keys of their own, which are passed over."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Image(_Record):
    id: str
    file_name: str


class _Category(_Record):
    id: str
    name: str = Field(pattern=r"^[^\x00-\x1f]+$")


class _Annotation(_Record):
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]
    pose_deg: tuple[float, float, float] | None = None


class _Coco(_Record):
    images: list[_Image] = Field(min_length=1)
    categories: list[_Category] = Field(min_length=1, max_length=IGNORED - 1)
    annotations: list[_Annotation] = []


def annotations_of(path: Path) -> Path | None:
    """The file itself, or the one in a folder."""
    return next(
        (file for file in (path, path / ANNOTATIONS) if file.suffix.lower() == ".json" and file.is_file()), None
    )


def read_coco(path: Path) -> tuple[list[str], dict[Path, Array]]:
    """The class names, and each picture's objects. Pictures are looked for beside the file, then in `images/`."""
    content = validated(_Coco, read_json(path), path)
    classes = list(dict.fromkeys([BACKGROUND, *(category.name for category in content.categories)]))
    class_of = {category.id: classes.index(category.name) for category in content.categories}
    rows: dict[str, list[tuple[float, ...]]] = {image.id: [] for image in content.images}
    if len(rows) < len(content.images) or len(class_of) < len(content.categories):
        raise InputError(f"{path}: two images or two categories share an id")
    for index, item in enumerate(content.annotations):
        x, y, width, height = item.bbox
        if item.image_id not in rows or item.category_id not in class_of:
            raise InputError(f"{path}: annotations.{index} names an image or a category that is not listed")
        if min(width, height) <= 0:
            raise InputError(f"{path}: annotations.{index}: a bbox is [x, y, width, height], with a size above 0")
        rows[item.image_id].append(
            (x, y, x + width, y + height, class_of[item.category_id], *(item.pose_deg or [np.nan] * 3))
        )
    files = {_located(path.parent, image.file_name): as_objects(rows[image.id]) for image in content.images}
    return classes, {file: files[file] for file in sorted(files, key=natural_key)}


def _located(folder: Path, file_name: str) -> Path:
    name = file_name.replace("\\", "/")
    for file in (folder / name, folder / "images" / name):
        if file.is_file():
            return file
    raise InputError(f"{folder / name}: the annotations name this picture, and it is not there")
