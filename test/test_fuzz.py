"""Any damage to a file that users write gives a result or an InputError. Bags and calibrations have their own tests."""

import json
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mav_detector.capture.cutouts import read_cutouts
from mav_detector.capture.tracks import COLUMNS, read_tracks
from synfly.commands.sources import mounted_camera
from synfly_core import InputError
from synfly_core.resources import shipped
from synfly_io import Dataset
from synfly_io.footage import Footage
from synfly_ros.runtime.parameter_sources import given_parameters
from synfly_sim import World
from synfly_sim.scene import build_scene

PICTURE = cv2.imencode(".png", np.ones((8, 8), np.uint8))[1].tobytes()
COCO = {
    "images": [{"id": 1, "file_name": "a.png"}],
    "categories": [{"id": 1, "name": "drone"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 4, 4]}],
}
MANIFEST = {
    "format_version": 1,
    "camera": {"width": 16, "height": 12, "fx": 8, "fy": 8, "cx": 7.5, "cy": 5.5},
    "recipe": {},
    "shards": [{"file": "shard-0.parquet", "frames": 1}],
}
PIECES = [
    *"[]{}:,&*!#\"'-.\\/ \t\n\0",
    "1e999",
    "-1",
    "nan",
    "null",
    "9" * 5000,
    "é",
    "\ufeff",
    "<<: ",
    "? ",
    "2027-13-01",
]


def frames_beside(path):
    return list(Footage(path.parent))


# A name, its sound text, the files that it needs beside it, and its reader.
FORMATS = {
    "world.yaml": (
        (shipped("worlds") / "courtyard.yaml").read_text(),
        {},
        lambda path: build_scene(World.load(path), np.random.default_rng(0)),
    ),
    "parameters.yaml": (
        "/**:\n  ros__parameters:\n    camera_file: ''\n    speed_cap_mps: 2.0\n    camera_rpy_deg: [0.0, 5.0, 0.0]\n",
        {},
        lambda path: (mounted_camera(path, None), given_parameters(["--params-file", str(path)], "/avoid")),
    ),
    "tracks.csv": (
        "\n".join([",".join(COLUMNS), *(f"{step / 10}" + ",1,0,0,0,0,0,1" * 2 for step in range(12))]),
        {},
        read_tracks,
    ),
    "rgb.txt": ("# colour\n1.0 a.png\n2.0 a.png\n", {"a.png": PICTURE}, frames_beside),
    "groundtruth.txt": ("1.0 0 0 0 -0.5 0.5 -0.5 0.5\n", {"a.png": PICTURE, "rgb.txt": b"1.0 a.png"}, frames_beside),
    "annotations.json": (json.dumps(COCO), {"a.png": PICTURE}, frames_beside),
    "classes.txt": ("0 background\n1 drone\n", {"images/a.png": PICTURE, "masks/a.png": PICTURE}, frames_beside),
    "cutouts.json": (
        '{"cutouts": [{"file": "a.png", "azimuth_deg": 9}]}',
        {"a.png": PICTURE},
        lambda path: read_cutouts(path.parent),
    ),
    "manifest.json": (json.dumps(MANIFEST), {}, lambda path: len(Dataset(path.parent))),
}


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 6), st.sampled_from(PIECES)), min_size=1, max_size=3))
def test_damaged_text_is_read_or_refused_clearly(tmp_path_factory, name, edits):
    (text, beside, read), folder = FORMATS[name], tmp_path_factory.mktemp("fuzz")
    for other, content in {**beside, name: text.encode()}.items():
        (folder / other).parent.mkdir(exist_ok=True)
        (folder / other).write_bytes(content)
    assert read(folder / name)
    for thousandths, dropped, inserted in edits:
        at = thousandths * len(text) // 1000
        text = text[:at] + inserted + text[at + dropped :]
    (folder / name).write_text(text, encoding="utf-8")
    with suppress(InputError, OSError):  # the command line gives one line for either
        read(folder / name)
