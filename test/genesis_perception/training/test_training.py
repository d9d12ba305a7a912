import json
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

from genesis_perception import CollisionPredictor
from genesis_perception.collision.card import FAST, CollisionSettings
from genesis_perception.training.examples import Examples
from genesis_perception.training.networks import FieldNetwork
from synfly_core.training.optimiser import Optimisation, Optimiser


@pytest.mark.parametrize("grid", [CollisionSettings(), FAST], ids=["paper", "fast"])
def test_the_true_field_read_along_the_primitives_gives_their_labels(forest_data, grid):
    """This holds the field's geometry, and mirrored examples, to the label rule."""
    settings = grid.model_copy(update={"max_margin_m": 0.25})
    network = FieldNetwork(settings)
    frames = [(frame, forest_data.manifest.camera) for frame in forest_data][::8]
    batch = Examples(settings, 4, network.cells_m()).batch(frames, np.random.default_rng(0), augment=True)
    level = 0.55 - batch.clearances_m.nan_to_num(1.0).view(-1, network.ranges, network.columns)
    logits = network.read(torch.stack([level, torch.ones_like(level)], 1), batch.states)
    assert 0.15 < batch.labels[batch.in_view].float().mean() < 0.85
    assert ((logits > 0) != (batch.labels == 1))[batch.in_view].float().mean() < 0.02


def test_an_optimiser_continues_exactly_from_its_tensors():
    def train(restore_after):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), torch.nn.Conv2d(4, 2, 3)).to(
            memory_format=torch.channels_last
        )
        first, optimiser = network[0].weight.clone(), Optimiser(network, Optimisation(0.01, method="muon"))
        for step in range(6):
            optimiser.step(network(torch.randn(2, 3, 8, 8)).square().mean(), 1.0)
            if step == restore_after:
                saved = {name: value.contiguous().clone() for name, value in optimiser.tensors().items()}
                optimiser = Optimiser(network, Optimisation(0.01, method="muon"))
                optimiser.restore(saved)
        assert not torch.equal(first, network[0].weight)
        return torch.cat([weight.flatten() for weight in network.parameters()])

    assert torch.equal(train(None), train(2))


def test_training_continues_after_a_kill_and_exports_a_model_that_learned(synfly, forest_data, tmp_path):
    model = tmp_path / "mine.onnx"
    arguments = ["train", "collision", forest_data.folder, "--out", model, "--from", "collision", "--minutes", 0.2]
    with subprocess.Popen([sys.executable, "-m", "synfly", *map(str, arguments)]) as process:
        while not model.with_suffix(".checkpoint").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert not model.exists()
    assert "other data or settings" in synfly(*arguments, "--seed", 5, status=2).stderr
    done = synfly(*arguments, "--json")
    assert "continuing from step" in done.stderr
    assert {path.name for path in tmp_path.glob("mine.*")} == {"mine.onnx", "mine.safetensors"}
    scores = json.loads(done.stdout)["scores"]["held_out"]
    assert scores["model"]["in_view"]["auroc"] > max(0.9, scores["image_blind"]["in_view"]["auroc"])
    assert CollisionPredictor.load(model).card.scores["held_out"] == scores
    assert "--overwrite" in synfly(*arguments, status=2).stderr


def test_the_papers_network_trains_from_nothing_and_flies(synfly, forest_data, tmp_path):
    model = tmp_path / "paper.onnx"
    synfly("train", "collision", forest_data.folder, "--out", model, "--preset", "paper", "--minutes", 0.05)
    card = json.loads(synfly("info", model, "--json").stdout)
    assert (card["task"], card["recipe"]["preset"], card["camera"]["width"]) == ("collision", "paper", 64)
    assert json.loads(synfly("fly", "--model", model, "--length", 3, "--json").stdout)["runs"][0]["seed"] == 0


def test_a_model_that_is_tuned_from_the_fast_one_keeps_its_grid(synfly, forest_data, tmp_path):
    synfly("train", "collision", forest_data.folder, "--from", "fast", "--minutes", 0.01, "--out", tmp_path / "m.onnx")
    tuned = CollisionPredictor.load(tmp_path / "m.onnx")
    assert (tuned.settings.primitives, tuned.settings.max_speed_mps) == (FAST.primitives, 12)
    assert tuned.card.scores["held_out"]["model"]["in_view"]["auroc"] > 0.97


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_training_uses_cuda_where_there_is_one(synfly, forest_data, tmp_path):
    done = synfly("train", "collision", forest_data.folder, "--out", tmp_path / "gpu.onnx", "--minutes", 0.1, "--json")
    assert json.loads(done.stdout)["recipe"]["device"] == "cuda"
