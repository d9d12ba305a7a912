"""The real images that detectors are scored on. Each set has a part to tune on, and a final part."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from sites import cached

from synfly_core.frames import IDENTITY
from synfly_io import Frame
from synfly_io.dataset import BACKGROUND
from synfly_io.footage import Footage
from synfly_io.importing import import_footage

DATA, ROOT = Path(os.environ["SYNFLY_DATA"]), Path("out/mav")
CLASSES = [BACKGROUND, "drone"]
# Neighbouring clips share a scene, so the split is by clip number.
_LAST_FINAL_CLIP = {"DRONE": 34, "BIRD": 12, "AIRPLANE": 11}
_DRONE_FREE = {
    "tuning": ("segmentation/camvid/train/images", "rgbd/cmu_lab_floor/rgb"),
    "final": ("segmentation/camvid/val/images", "rgbd/hololens_office/rgb"),
}


def mavnet(part):
    name = {"tuning": "train", "final": "val"}[part]
    return cached(ROOT / f"mavnet_{name}", lambda out: import_footage(Footage(DATA / "mav/mavnet" / name), out, 640))


def halmstad(part, kinds=tuple(_LAST_FINAL_CLIP)):
    frames = []
    for still in Footage(DATA / "mav/halmstad_varied"):
        kind, clip = re.search(r"V_([A-Z]+)_(\d+)_\d+\.jpg", still.source).groups()
        if kind in kinds and (int(clip) <= _LAST_FINAL_CLIP[kind]) == (part == "final"):
            frames.append(replace(_frame(still), objects=still.objects))
    return frames


def drone_free(part):
    return {folder: [_frame(still) for still in Footage(DATA / folder)] for folder in _DRONE_FREE[part]}


def _frame(still):
    return Frame(still.image_rgb, np.zeros((1, 1)), np.zeros((1, 1)), IDENTITY, 0)
