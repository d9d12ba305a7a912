"""A folder of labelled pictures: `images/`, and `masks/` or `labels/` with a PNG of class ids for each."""

import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from synfly_core import Array, InputError
from synfly_io.dataset import BACKGROUND, IGNORED, as_objects
from synfly_io.pictures import pictures_in
from synfly_io.still import Still

CLASS_LIST = "classes.txt"
_DRONE_CLASSES = [BACKGROUND, "drone"]
_NO_CLASS = ("unlabelled", "unlabeled", "void", "ignore")
_SPECK_PX = 4


def _mask_folder(path: Path) -> Path | None:
    """YOLO's `labels/` holds text, and is not one."""
    return next((path / name for name in ("masks", "labels") if any((path / name).rglob("*.[pP][nN][gG]"))), None)


def has_masks(path: Path) -> bool:
    return (path / "images").is_dir() and _mask_folder(path) is not None


class MaskFolder:
    """Where class 0 is `background`, each connected patch of another class is also an object with a box."""

    def __init__(self, path: Path, classes: list[str] | None) -> None:
        self._images, masks = path / "images", _mask_folder(path) or path
        self.images = pictures_in(self._images)
        self._masks = {file.relative_to(masks).with_suffix(""): file for file in pictures_in(masks)}
        listed = next(
            (file for file in (path / CLASS_LIST, path.resolve().parent / CLASS_LIST) if file.is_file()), None
        )
        names = dict(enumerate(classes or _DRONE_CLASSES)) if classes or not listed else _read_classes(listed)
        self.classes = list(dict.fromkeys(name for name in names.values() if name.lower() not in _NO_CLASS))
        if not 1 < len(self.classes) <= IGNORED or max(names) > IGNORED:
            raise InputError(f"{path}: masks need 2 to {IGNORED} classes, with ids up to {IGNORED}")
        self.has_boxes = self.classes[0] == BACKGROUND
        self._named = np.isin(np.arange(256), [*names, IGNORED])
        self._ids = np.full(256, IGNORED, np.uint8)
        for value, name in names.items():
            self._ids[value] = self.classes.index(name) if name in self.classes else IGNORED
        if IGNORED not in names and not self._has_objects():  # black and white masks would be read as empty
            raise InputError(
                f"{masks} holds only 0 and {IGNORED}, which marks pixels to ignore: "
                f"if it is the object, put '0 {BACKGROUND}' and '{IGNORED} drone' in {CLASS_LIST}"
            )

    def labelled(self, file: Path, still: Still) -> Still:
        path = self._masks.get(file.relative_to(self._images).with_suffix(""))
        mask = _read_mask(path) if path else None
        if mask is None:
            raise InputError(f"{file} has no readable mask of the same name")
        if mask.ndim == 3 and (mask[..., :3] == mask[..., :1]).all():
            mask = mask[..., 0]
        if mask.shape != still.image_rgb.shape[:2] or mask.max() > IGNORED:
            raise InputError(f"{path}: a mask is one channel of class ids, not colours, and as large as its image")
        if not self._named[mask].all():
            raise InputError(
                f"{path} holds the id {mask[~self._named[mask]][0]}: name it in {CLASS_LIST} or with --classes"
            )
        classes = self._ids[mask]
        return replace(still, classes=classes, objects=_objects(classes) if self.has_boxes else as_objects())

    def _has_objects(self) -> bool:
        masks = (_read_mask(file) for file in self._masks.values())
        return any(mask is not None and np.isin(mask, (0, IGNORED), invert=True).any() for mask in masks)


def _read_mask(path: Path) -> Array | None:
    """Pillow gives a palette's indexes, which are the ids. OpenCV would give its colours."""
    try:
        with Image.open(path) as picture:
            return np.asarray(picture).astype(np.uint8 if picture.mode == "1" else np.int32)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def _read_classes(path: Path) -> dict[int, str]:
    """Lines of `name`, or of `id name`."""
    names: dict[int, str] = {}
    for line in path.read_text("utf-8-sig", "replace").splitlines():
        if (text := line.strip()) and not text.startswith("#"):
            numbered = re.fullmatch(r"(\d{1,9})[\s,:]+(.+)", text)
            value, name = (int(numbered[1]), numbered[2]) if numbered else (len(names), text)
            if value in names or not name.isprintable() or "\ufffd" in name:
                raise InputError(f"{path}: expected UTF-8 lines of 'id name', each id once, not {text[:40]!r}")
            names[value] = name
    return names


def _objects(classes: Array) -> Array:
    rows = []
    for class_id in np.setdiff1d(classes, [0, IGNORED]):
        _, _, patches, _ = cv2.connectedComponentsWithStats((classes == class_id).astype(np.uint8))
        rows += [(x, y, x + w, y + h, class_id, *[np.nan] * 3) for x, y, w, h, area in patches[1:] if area > _SPECK_PX]
    return as_objects(rows)
