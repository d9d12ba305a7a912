"""Files as each format version wrote them. They are never written again: a new version adds its own beside them."""

from pathlib import Path

import numpy as np
import pytest

from genesis_perception import CollisionPredictor
from motion_primitives import Primitives
from synfly_core import Camera, model_file
from synfly_core.frames import rigid
from synfly_io import Dataset, dataset

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("version", range(1, model_file.FORMAT_VERSION + 1))
def test_a_stored_model_gives_what_it_gave(version):
    """Its network is sigmoid(brightness + forward speed - index / 20)."""
    predictor = CollisionPredictor.load(STORED / f"model_{version}.onnx")
    image = np.full((120, 160, 3), 51, np.uint8)
    probabilities = predictor.predict(image, Camera.from_fov(160, 120, 100), [3, 0, 0], [0, 0, 0])
    assert probabilities[[60, 115]] == pytest.approx(1 / (1 + np.exp(np.array([60, 115]) / 20 - 3.2)), abs=1e-4)
    assert (predictor.settings.primitives, predictor.settings.max_speed_mps) == (Primitives(), 3.5)
    assert predictor.card.scores == {"held_out": {"auroc": 0.5}}


@pytest.mark.parametrize("version", range(1, dataset.FORMAT_VERSION + 1))
def test_a_stored_data_set_opens_whole(version):
    """Its first shard has raw images, and its second JPEG."""
    stored = Dataset(STORED / f"dataset_{version}").with_depth().with_masks().with_boxes()
    assert stored.manifest.camera == Camera(16, 12, 8, 9, 7.5, 5.5, (0.1, 0, 0, 0))
    assert (stored.manifest.classes, stored.manifest.camera_height_m) == (["background", "drone"], (1, 2))
    assert len(stored) == 4
    for index, frame in zip(range(4), stored, strict=True):
        assert np.abs(frame.image - np.array([40 * index, 100, 200])).max() <= 2 * (index >= 2)
        assert frame.depth_m == pytest.approx(np.full((12, 16), 1.5 + index))
        assert (frame.scene, np.unique(frame.classes).tolist()) == (index // 2, [index % 2])
        assert np.array_equal(frame.level_from_camera, np.roll(np.eye(3), index, 0))
        objects = np.tile([1, 2, 9, 10, 1, 90 * index, 10, np.nan], (index % 3, 1))
        assert np.array_equal(frame.objects, objects, equal_nan=True)
        assert stored.manifest.has_poses == (version >= 2) == np.isfinite(frame.time_s)
        if version >= 2:
            assert (frame.time_s, frame.clip) == (10 + index / 8, index // 3)
            assert np.array_equal(frame.world_from_camera, rigid(frame.level_from_camera, [index, 2, 3]))
