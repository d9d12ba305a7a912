import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from scenes import EYE_M, trunk, world_with

from genesis_perception.training.cycle_gan import CYCLE_WEIGHT, LIGHT, PAPER, CycleGan
from genesis_perception.training.gan_networks import PaperGenerator, PaperJudge
from genesis_perception.training.painter import Painter
from genesis_perception.training.translator import train_translator
from genesis_perception.training.translator_batches import Sources
from genesis_perception.translation import signals
from genesis_perception.translation.translator import converter_inputs
from synfly.datasets.rendering import render_dataset
from synfly.datasets.translating import translate_dataset
from synfly_core import Camera, InputError
from synfly_core.frames import IDENTITY
from synfly_io import Dataset, Frame
from synfly_io.importing import write_dataset
from synfly_sim import Style, World
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene

CAMERA = Camera.from_fov(64, 48, 90)
PLACE = np.array([(230, 40, 40), (20, 20, 120), (240, 240, 60), (30, 200, 200), (90, 90, 90)], np.uint8)


@pytest.fixture(scope="module")
def crude(tmp_path_factory):
    return render_dataset(
        World.load("forest"), Style.CRUDE, CAMERA, 128, 0, tmp_path_factory.mktemp("crude"), workers=1
    )


@pytest.fixture(scope="module")
def footage(crude, tmp_path_factory):
    frames = (replace(frame, image=PLACE[frame.classes][:, ::-1], classes=0 * frame.classes) for frame in crude)
    return write_dataset(tmp_path_factory.mktemp("footage"), frames, False, camera=CAMERA, has_masks=False, recipe={})


def test_the_paper_preset_is_cyclegan():
    assert [sum(weight.numel() for weight in network.parameters()) for network in (PaperGenerator(), PaperJudge())] == [
        7_837_699,
        2_764_737,
    ]
    adam = PAPER.optimisation
    assert (CYCLE_WEIGHT, PAPER.pool, PAPER.batch, adam.learning_rate, adam.betas, PAPER.anchor_share) == (
        4,
        50,
        1,
        2e-4,
        (0.5, 0.999),
        0,
    )


def test_the_judges_learn_from_their_own_loss_alone(crude, footage):
    """One backward pass must give what CycleGAN's two give."""
    gan = CycleGan(LIGHT, np.stack([frame.image for frame in footage.sample(4)]))
    batch = next(Sources(crude, footage, None, CAMERA).batches(gan.sizes, np.random.default_rng(0)))
    gan.loss(batch).backward()
    simulated, real = (images.permute(0, 3, 1, 2) / 127.5 - 1 for images in (batch.image, batch.real))
    fake, judge = (
        gan.to_real(
            simulated, batch.noise.permute(0, 3, 1, 2), torch.nn.functional.adaptive_avg_pool2d(real, (2, 1)).flatten(1)
        ),
        gan.judges[0],
    )
    own = sum(
        ((a - 1).square().mean() + b.square().mean()) / 6
        for a, b in zip(judge(real), judge(fake.detach()), strict=True)
    )
    for weight, expected in zip(judge.parameters(), torch.autograd.grad(own, list(judge.parameters())), strict=True):
        assert torch.allclose(weight.grad, expected, atol=1e-5)


def test_painting_moves_no_outline(crude):
    frames, painter, rng = (
        crude.sample(16),
        Painter(CAMERA, count := len(crude.manifest.classes)),
        np.random.default_rng(0),
    )
    classes = np.stack([frame.classes for frame in frames])
    painter.cut(PLACE[classes], np.eye(count)[classes].transpose(0, 3, 1, 2), rng)
    flat = [replace(frame, image=0 * frame.image) for frame in frames]
    painted = 255 * painter(*map(torch.from_numpy, converter_inputs(flat, CAMERA, count, rng).values())).numpy()
    assert np.array_equal(np.abs(painted[..., None, :] - PLACE[:count]).sum(-1).argmin(-1), classes)


def test_a_trunk_before_a_trunk_is_a_part_of_its_own():
    renderer = Renderer(build_scene(world_with(trunk(2, 0), trunk(4, 0.6)), rng := np.random.default_rng(0)))
    shot = renderer.shoot(CAMERA, EYE_M, IDENTITY)
    frame = Frame(np.zeros((48, 64, 3), np.uint8), shot.depth_m, renderer.classes(shot), IDENTITY, 0)
    parts = converter_inputs([frame], CAMERA, 3, rng)["parts"][0]
    assert (frame.classes[20, 26:33] == 2).all()
    assert parts[20, 26] != parts[20, 32]


def test_the_default_finds_the_places_looks_without_labels_and_keeps_the_labels(synfly, crude, footage, tmp_path):
    model = tmp_path / "t.onnx"
    card = json.loads(
        synfly("train", "translator", crude.folder, footage.folder, "--minutes", 0.25, "--out", model, "--json").stdout
    )
    assert model.with_suffix(".samples.png").is_file()
    assert card["scores"]["chosen"]["realism"] > 0.6
    synfly("translate", model, crude.folder, "--out", tmp_path / "converted", "--processes", 1)
    right = []
    for before, after in zip(crude, Dataset(tmp_path / "converted"), strict=True):
        assert all(
            np.array_equal(getattr(before, name), getattr(after, name)) for name in ("depth_m", "classes", "scene")
        )
        right.append(np.abs(after.image[..., None, :].astype(int) - PLACE).sum(-1).argmin(-1) == after.classes)
    assert np.mean(right) > 0.8
    other = render_dataset(World.load("warehouse"), Style.CRUDE, CAMERA, 4, 0, tmp_path / "other", workers=1)
    with pytest.raises(InputError, match="classes differ"):
        translate_dataset(model, other, tmp_path / "no")


@pytest.mark.parametrize("preset", ["light", "paper"])
def test_the_cyclegans_train_and_export(crude, footage, tmp_path, preset):
    small = render_dataset(
        World.load("forest"), Style.CRUDE, Camera.from_fov(34, 26, 90), 8, 0, tmp_path / "small", workers=1
    )
    card = train_translator(small, footage, tmp_path / "t.onnx", preset, minutes=0.01)
    (before, *_), (after, *_) = small, translate_dataset(tmp_path / "t.onnx", small, tmp_path / "out", workers=1)
    assert (card.recipe["images_seen"] > 0, after.image.shape, np.array_equal(before.image, after.image)) == (
        True,
        (26, 34, 3),
        False,
    )


def test_the_signals_tell_good_from_collapsed(crude):
    frames, rng = crude.sample(24), np.random.default_rng(0)
    simulated, classes = np.stack([frame.image for frame in frames]), np.stack([frame.classes for frame in frames])
    good, noise = PLACE[classes], rng.integers(0, 255, simulated.shape, np.uint8)
    assert signals.geometry(good, classes) > 0.9
    assert [signals.geometry(images, classes) for images in (noise, 0 * good)] == pytest.approx([0.5, 0.5], abs=0.03)
    assert [signals.realism(simulated, images, good) for images in (good, simulated)] == pytest.approx([1, 0])
    assert [signals.agreement(classes, other) for other in (classes, 0 * classes)] == pytest.approx([1, 0])
    assert (signals.distinct_views([simulated[0]] * 50), signals.distinct_views(simulated) > 20) == (1, True)
