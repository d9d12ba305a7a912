import json
import shutil
from itertools import islice

import numpy as np
import pytest

from synfly.datasets.rendering import render_dataset
from synfly_core import InputError
from synfly_io import Dataset
from synfly_io.split import Split
from synfly_sim import Style, World
from synfly_sim.survey import survey


def test_frames_come_back_as_they_were_drawn(forest_data):
    drawn = next(survey(World.load("forest"), Style.RANDOMISED, forest_data.manifest.camera, np.eye(3)[None], 77, 33))
    stored = list(forest_data)[33 * 32]
    assert len(forest_data) == 1100
    assert np.array_equal(stored.image, drawn.image)
    assert np.array_equal(stored.classes, drawn.classes)
    assert stored.depth_m == pytest.approx(drawn.depth_m, abs=1e-3)


def test_two_processes_draw_the_same_data(forest_data, tmp_path):
    again = render_dataset(
        World.load("forest"), Style.RANDOMISED, forest_data.manifest.camera, 1100, 77, tmp_path, workers=2
    )
    assert all(np.array_equal(a.image, b.image) for a, b in zip(forest_data, again, strict=True))


def test_held_out_scenes_are_never_trained_on(forest_data):
    split = Split([forest_data])
    held = {frame.scene for frame, _ in split.held_out()}
    trained = {frame.scene for frame, _ in islice(split.shuffled(np.random.default_rng(0)), 3000)}
    assert held
    assert not held & trained
    assert held | trained == set(range(35))


def flip_a_bit(folder):
    content = bytearray((folder / "shard-00001.parquet").read_bytes())
    content[5000] ^= 1
    (folder / "shard-00001.parquet").write_bytes(content)


def edit_manifest(folder, **changes):
    (folder / "manifest.json").write_text(json.dumps(json.loads((folder / "manifest.json").read_text()) | changes))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (flip_a_bit, "shard-00001.parquet: missing or damaged"),
        (lambda folder: (folder / "shard-00000.parquet").unlink(), "missing or damaged"),
        (lambda folder: (folder / "manifest.json").unlink(), "not a data set"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "not valid JSON"),
        (lambda folder: edit_manifest(folder, format_version=3), "newer synfly"),
        (lambda folder: edit_manifest(folder, shards=[{"file": "../other.parquet", "frames": 1}]), "shards.0.file"),
    ],
)
def test_damage_is_named(forest_data, tmp_path, spoil, cause):
    spoil(shutil.copytree(forest_data.folder, tmp_path / "copy"))
    with pytest.raises(InputError, match=cause):
        list(Dataset(tmp_path / "copy"))
