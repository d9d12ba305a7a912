import shutil
from pathlib import Path

import onnx
import onnxruntime
import pytest
from cards import MODEL, with_card
from scenes import photograph

from genesis_perception import CollisionPredictor
from synfly_core import Camera, InputError
from synfly_core.model_file import PROVIDERS, open_model
from synfly_sim import Style, World


def with_flipped_weight(path):
    content = bytearray(MODEL.read_bytes())
    largest = max(onnx.load(MODEL).graph.initializer, key=lambda tensor: len(tensor.raw_data)).raw_data
    content[content.index(largest) + 1002] ^= 0x40
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(MODEL.read_bytes()[:100_000]), "damaged"),
        (with_flipped_weight, "damaged"),
        (with_card, "no readable card"),
        (lambda path: with_card(path, task="detector"), "is a detector model"),
        (lambda path: with_card(path, format_version=99), "newer synfly"),
        (lambda path: with_card(path, settings={"max_speed_mps": -1}), "max_speed_mps"),
    ],
)
def test_a_bad_model_is_an_error_and_never_an_untrained_network(tmp_path, spoil, cause):
    spoil(tmp_path / "model.onnx")
    with pytest.raises(InputError, match=cause):
        CollisionPredictor.load(tmp_path / "model.onnx")


def test_the_provider_is_the_one_really_in_use():
    assert CollisionPredictor.load(provider="auto").provider in ("cpu", "cuda", "tensorrt")
    if CollisionPredictor.load(provider="auto").provider == "cpu":
        with pytest.raises(InputError, match="'cuda' is"):
            CollisionPredictor.load(provider="cuda")


def test_the_shipped_model_was_trained_on_every_world_and_no_unseen_look():
    data = CollisionPredictor.load().card.recipe["data"]
    assert {part["world"] for part in data} >= {"forest", "warehouse", "courtyard"}
    assert {part["style"] for part in data} == {"randomised"}
    assert b"site-packages" not in MODEL.read_bytes()


@pytest.mark.parametrize("provider", ["cuda", "tensorrt"])
@pytest.mark.parametrize("name", ["collision", "fast"])
def test_a_gpu_gives_the_cpus_answers(name, provider):
    try:
        CollisionPredictor.load(name, provider)
    except InputError as error:
        pytest.skip(str(error))
    camera = Camera.from_fov(320, 240, 90)
    arguments = photograph(World.load("forest"), camera, style=Style.RANDOMISED)[0], camera, [3, 0, 0], [0, 0, 0]
    on_gpu, on_cpu = (CollisionPredictor.load(name, choice).predict(*arguments) for choice in (provider, "cpu"))
    assert on_gpu == pytest.approx(on_cpu, abs=0.005)


def test_tensorrt_keeps_each_models_engine_apart(tmp_path, monkeypatch):
    """No GPU is needed: the session runs on the CPU, and the options that TensorRT would get are noted."""
    folders, session = [], onnxruntime.InferenceSession

    def noting(path, options, providers):
        folders.append(Path(dict(providers)[PROVIDERS["tensorrt"]]["trt_engine_cache_path"]))
        return session(path, options, [PROVIDERS["cpu"]])

    monkeypatch.setenv("HOME", str(tmp_path / "new user"))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [PROVIDERS["tensorrt"], PROVIDERS["cpu"]])
    monkeypatch.setattr(onnxruntime, "InferenceSession", noting)
    for name in ("collision", "fast_collision", "collision"):
        open_model(Path(shutil.copy(MODEL.with_stem(name), tmp_path / "mine.onnx")), None, "auto")
    assert folders[0] == folders[2] != folders[1]
    assert all(folder.is_dir() and folder.is_relative_to(tmp_path) for folder in folders)
