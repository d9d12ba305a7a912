"""Turns footage into a data set."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from synfly_core import Camera, InputError
from synfly_core.camera import GUESSED_FOV_DEG
from synfly_core.output import check_output, whole_output
from synfly_core.progress import progress
from synfly_io.dataset import (
    BOX,
    CONTENTS,
    IGNORED,
    Dataset,
    Frame,
    Manifest,
    Shard,
    frames_per_shard,
    write_manifest,
    write_shard,
)
from synfly_io.depth import shrunk
from synfly_io.footage import Footage
from synfly_io.pictures import cropped_to, resized
from synfly_io.still import Still

FRAMES_PER_SCENE = 16  # neighbours in time look alike, so they stay on one side of a split


def import_footage(
    footage: Footage, out: Path, width: int, overwrite: bool = False, fov_deg: float = GUESSED_FOV_DEG
) -> Dataset:
    """Frames wider than `width` are shrunk to it. `fov_deg` stands in for a missing calibration."""
    if footage.has_depth and footage.camera is None:
        raise InputError(f"{footage.path} has depth but no calibration: pass --camera")
    check_output(out, overwrite, CONTENTS)
    stills = iter(footage)
    first = next(stills)
    height, own_width, _ = first.image_rgb.shape
    full = footage.camera.for_image(first.image_rgb) if footage.camera else Camera.from_fov(own_width, height, fov_deg)
    camera = full.at_width(min(width, full.width))
    return write_dataset(
        out,
        _frames(chain([first], stills), camera, footage),
        overwrite,
        camera=camera,
        calibrated=footage.camera is not None,
        has_depth=footage.has_depth,
        has_masks=footage.has_masks,
        has_boxes=footage.has_boxes,
        has_poses=footage.has_poses,
        classes=footage.classes,
        recipe={"imported_from": footage.path.resolve().name},
    )


def write_dataset(out: Path, frames: Iterable[Frame], overwrite: bool, **manifest: Any) -> Dataset:
    """`manifest` has every field but the shards."""
    remaining, shards, written = iter(frames), list[Shard](), 0
    with whole_output(out, overwrite, CONTENTS) as folder, progress("importing") as update:
        while batch := list(islice(remaining, frames_per_shard(manifest["camera"]))):
            shards.append(write_shard(folder, len(shards), batch))
            update(0.0, f"{(written := written + len(batch)):,} frames")
        write_manifest(folder, Manifest(shards=shards, **manifest))
    return Dataset(out)


def _frames(stills: Iterator[Still], camera: Camera, footage: Footage) -> Iterator[Frame]:
    size, nothing = (camera.width, camera.height), np.zeros((camera.height, camera.width), np.uint8)
    for index, still in enumerate(stills):
        if footage.camera:
            footage.camera.for_image(still.image_rgb)
        elif footage.classes:  # photographs come in any shape, and are made to fit the first one's
            still = _padded(still, camera)
        else:
            still = replace(still, image_rgb=cropped_to(still.image_rgb, *size))
        objects = still.objects.copy()
        objects[:, BOX] *= np.tile(np.divide(size, still.image_rgb.shape[1::-1]), 2)
        frame = Frame(
            resized(still.image_rgb, *size),
            nothing.astype(np.float32) if still.depth_m is None else shrunk(still.depth_m, *size),
            nothing
            if still.classes is None
            else cv2.resize(still.classes, size, interpolation=cv2.INTER_NEAREST_EXACT),
            still.level_from_camera,
            index // FRAMES_PER_SCENE,
            objects,
        )
        if still.world_from_camera is not None:
            frame = replace(frame, time_s=still.time_s, world_from_camera=still.world_from_camera, clip=still.epoch)
        yield frame


def _padded(still: Still, camera: Camera) -> Still:
    """Grown to the camera's shape at the right or the bottom, since a crop would lose labels."""
    height, width = still.image_rgb.shape[:2]
    scale = max(width / camera.width, height / camera.height)
    below, beside = (
        int(scale * want - have - scale / 2) for want, have in ((camera.height, height), (camera.width, width))
    )
    border = 0, max(below, 0), 0, max(beside, 0), cv2.BORDER_CONSTANT
    classes = None if still.classes is None else cv2.copyMakeBorder(still.classes, *border, value=IGNORED)
    return replace(still, image_rgb=cv2.copyMakeBorder(still.image_rgb, *border), classes=classes)
