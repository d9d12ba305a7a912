"""Turns footage into a data set."""

from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path

import cv2
import numpy as np

from synfly_core import Camera, InputError
from synfly_core.output import whole_output
from synfly_core.progress import progress
from synfly_io.dataset import CONTENTS, SHARD_PIXELS, Dataset, Frame, Manifest, write_manifest, write_shard
from synfly_io.depth import shrunk
from synfly_io.footage import Footage, Still

FRAMES_PER_SCENE = 32  # neighbours in time look alike, so they stay on one side of a split


def import_footage(footage: Footage, out: Path, width: int, overwrite: bool = False) -> Dataset:
    """Frames wider than `width` are shrunk to it."""
    if footage.has_depth and footage.camera is None:
        raise InputError(f"{footage.path} has depth but no calibration: pass --camera")
    with whole_output(out, overwrite, CONTENTS) as folder, progress("importing") as update:
        stills = iter(footage)
        first = next(stills)
        full = (
            footage.camera.for_image(first.image_rgb)
            if footage.camera
            else Camera.from_fov(first.image_rgb.shape[1], len(first.image_rgb), 90)
        )
        width = min(width, full.width)
        camera = full.resized(width, max(round(full.height * width / full.width), 2))
        frames, shards = _frames(chain([first], stills), camera, footage), []
        for index in count():
            if not (batch := list(islice(frames, max(SHARD_PIXELS // (camera.width * camera.height), 1)))):
                break
            shards.append(write_shard(folder, index, batch))
            update(0.0, f"{sum(shard.frames for shard in shards):,} frames")
        manifest = Manifest(
            camera=camera,
            calibrated=footage.camera is not None,
            has_depth=footage.has_depth,
            recipe={"imported_from": footage.path.resolve().name},
            shards=shards,
        )
        write_manifest(folder, manifest)
    return Dataset(out)


def _frames(stills: Iterator[Still], camera: Camera, footage: Footage) -> Iterator[Frame]:
    size, nothing = (camera.width, camera.height), np.zeros((camera.height, camera.width), np.uint8)
    for index, still in enumerate(stills):
        image = still.image_rgb
        if footage.camera:
            footage.camera.for_image(image)
        else:  # photographs come in any shape, and with no calibration to spoil they are cropped to the first one's
            scale = min(image.shape[1] / camera.width, image.shape[0] / camera.height)
            top, left = (
                max(round((have - scale * want) / 2), 0) for have, want in zip(image.shape, size[::-1], strict=False)
            )
            image = image[top : len(image) - top, left : image.shape[1] - left]
        depth_m = nothing.astype(np.float32) if still.depth_m is None else shrunk(still.depth_m, *size)
        yield Frame(
            cv2.resize(image, size, interpolation=cv2.INTER_AREA),
            depth_m,
            nothing,
            still.level_from_camera,
            index // FRAMES_PER_SCENE,
        )
