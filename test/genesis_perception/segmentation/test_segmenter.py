import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import jaccard_score

from genesis_perception import Segmenter
from genesis_perception.segmentation.scores import confusion, score_segmenter, segmentation_scores
from genesis_perception.training.segmenter import train_segmenter
from synfly.datasets.rendering import render_dataset
from synfly_core import Camera, InputError
from synfly_io import Frame
from synfly_io.augmentation import Crop
from synfly_io.dataset import as_objects
from synfly_sim import Style, World


@given(st.integers(0, 10**6))
def test_iou_is_scikit_learns_and_leaves_out_ignored_pixels(seed):
    rng = np.random.default_rng(seed)
    truth, answer = rng.choice([0, 1, 2, 255], 500), rng.integers(0, 3, 500)
    scores, known = segmentation_scores(confusion(truth, answer), ["a", "b", "c"]), truth != 255
    for key, average in (("class_average_iou", "macro"), ("global_iou", "micro")):
        assert scores[key] == pytest.approx(jaccard_score(truth[known], answer[known], average=average))
    assert scores["classes"]["b"]["false_negative_rate"] == pytest.approx(np.mean(answer[truth == 1] != 1))
    assert scores["classes"]["b"]["false_positive_rate"] == pytest.approx(np.mean(answer[known & (truth != 1)] == 1))


@given(st.integers(0, 10**6))
def test_a_crop_moves_picture_mask_and_box_alike(seed):
    mask = np.zeros((90, 120), np.uint8)
    mask[30:60, 40:80] = 200
    frame = Frame(np.dstack([mask] * 3), None, mask, None, 0, as_objects([40, 30, 80, 60, 1, 0, 0, 0]))
    crop = Crop.random(np.random.default_rng(seed), frame, (112, 80))
    rows, columns = np.nonzero(crop.classes(mask))
    assert crop.boxes(frame.objects[:, :4])[0].clip(0, (112, 80) * 2) == pytest.approx(
        [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], abs=0.55
    )
    brightness, inside = crop.image(frame.image)[..., 0], crop.classes(mask) == 200
    assert brightness[inside].min() >= 45  # a corner may be covered by a quarter
    assert brightness[~inside].max() <= 105


def test_the_shipped_model_segments_a_look_that_it_never_saw(synfly, tmp_path):
    synfly(
        "render",
        "warehouse",
        "--style",
        "unseen",
        "--resolution",
        "160x90",
        "--frames",
        64,
        "--seed",
        9,
        "--processes",
        1,
        "--out",
        tmp_path,
    )
    scores = json.loads(synfly("evaluate", "warehouse_segmenter", tmp_path, "--json").stdout)["scores"]
    assert (scores["global_iou"] > 0.65, scores["classes"]["pillar"]["iou"] > 0.55) == (True, True)
    assert Segmenter.load().segment(np.zeros((7, 1001, 3), np.uint8)).shape == (7, 1001)
    with pytest.raises(InputError, match="classes"):
        score_segmenter(Segmenter.load(), [], ["cat", "dog"])


def test_fine_tuning_takes_new_classes(synfly, forest_data, tmp_path):
    done = synfly(
        "train",
        "segmenter",
        forest_data.folder,
        "--from",
        "warehouse_segmenter",
        "--minutes",
        0.25,
        "--out",
        tmp_path / "m.onnx",
        "--json",
    )
    card = json.loads(done.stdout)
    assert (card["settings"]["classes"], card["scores"]["held_out"]["global_iou"] > 0.5) == (
        forest_data.manifest.classes,
        True,
    )


def test_the_paper_preset_is_deeplab_on_the_backbone_named(tmp_path):
    import torch

    from genesis_perception.training.segmentation_networks import DeepLab
    from genesis_perception.training.segmenter import PAPER_BACKBONE

    network = DeepLab(PAPER_BACKBONE, False, 21).eval()
    assert sum(weight.numel() for weight in network.parameters()) == 42_500_160 + 4 * (2048 * 9 + 1) * 21
    assert network(torch.zeros(1, 32, 48, 3, dtype=torch.uint8)).shape == (1, 21, 4, 6)
    data = render_dataset(
        World.load("forest"), Style.CRUDE, Camera.from_fov(32, 32, 90), 16, 0, tmp_path / "data", workers=1
    )
    card = train_segmenter([data], tmp_path / "m.onnx", "paper", 0.01, backbone="resnet18", pretrained=False)
    assert (card.recipe["backbone"], Segmenter(tmp_path / "m.onnx").classes) == ("resnet18", data.manifest.classes)
    with pytest.raises(InputError, match="timm"):
        train_segmenter([data], tmp_path / "n.onnx", backbone="resnet19")
