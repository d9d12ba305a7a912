import json

import onnx
import pytest
from scenes import photograph

from genesis_perception import CollisionPredictor
from synfly_core import Camera, InputError
from synfly_core.model_file import CARD_KEY
from synfly_core.resources import shipped
from synfly_sim import Style, World

MODEL = shipped("models") / "collision.onnx"


def with_card(path, **changes):
    model = onnx.load(MODEL)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    metadata[CARD_KEY] = json.dumps(json.loads(metadata[CARD_KEY]) | changes)
    onnx.helper.set_model_props(model, metadata if changes else {})
    onnx.save(model, path)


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
