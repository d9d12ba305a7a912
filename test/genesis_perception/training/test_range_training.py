import json

import numpy as np
import pytest

from genesis_perception import SequencePredictor
from genesis_perception.collision.card import FAST
from genesis_perception.training.clip_errors import estimated_poses
from synfly_core import Camera
from synfly_io import Dataset
from synfly_io.dataset import clips_of


@pytest.fixture(scope="module")
def clips(synfly, tmp_path_factory):
    out = tmp_path_factory.mktemp("clips") / "data"
    synfly("render", "traffic", "--clips", "--frames", 320, "--seed", 5, "--processes", 1, "--out", out)
    return Dataset(out)


def test_a_clip_is_in_order_and_its_poses_put_the_ground_at_zero(clips):
    camera = clips.manifest.camera
    for clip in clips_of(clips):
        assert (len(clip), bool((np.diff([frame.time_s for frame in clip]) > 0).all())) == (8, True)
        for frame in clip:
            right, down, forward = camera.rays().transpose(2, 0, 1)
            points = np.stack([forward, -right, -down], -1) / forward[..., None] * frame.depth_m[..., None]
            heights_m = points @ frame.world_from_camera[2, :3] + frame.world_from_camera[2, 3]
            ground = (frame.classes == 1) & (frame.depth_m < 6)
            assert not ground.any() or abs(np.median(heights_m[ground])) < 0.1


def test_estimated_poses_are_rigid_and_wrong_by_a_little(clips):
    rng, errors_m = np.random.default_rng(0), []
    for clip in clips_of(clips):
        true = np.array([frame.world_from_camera for frame in clip])
        told = estimated_poses(np.array([frame.time_s for frame in clip]), true, rng)
        assert np.linalg.det(told[:, :3, :3]) == pytest.approx(1)
        errors_m += list(np.linalg.norm(np.diff(told[:, :3, 3] - true[:, :3, 3], axis=0), axis=1))
    assert 0.003 < np.median(errors_m) < 0.05


def test_fine_tuning_keeps_what_the_model_knew_and_its_grid(synfly, clips, tmp_path):
    done = synfly(
        "train", "range", clips.folder, "--from", "fast", "--minutes", 0.05, "--out", tmp_path / "m.onnx", "--json"
    )
    card = json.loads(done.stdout)
    assert (card["task"], card["recipe"]["rate_share"]) == ("range", 0.2)
    assert card["scores"]["held_out"]["range"]["within_25_percent"] > 0.6
    assert (
        SequencePredictor.load(Camera.from_fov(320, 96, 80), tmp_path / "m.onnx").settings.primitives == FAST.primitives
    )


def test_stills_are_refused_for_want_of_poses(synfly, forest_data, tmp_path):
    assert "--clips" in synfly("train", "range", forest_data.folder, "--out", tmp_path / "m.onnx", status=2).stderr
    assert "--clips" in synfly("evaluate", "range", forest_data.folder, status=2).stderr
