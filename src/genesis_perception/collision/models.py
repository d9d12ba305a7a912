"""Opens a model as the perception that its card calls for."""

from os import PathLike

from genesis_perception.collision.card import RANGE_TASK
from genesis_perception.collision.predictor import CollisionPredictor
from genesis_perception.collision.range_perception import RangePerception
from synfly_core.model_file import open_model
from synfly_core.resources import find_file


def open_perception(model: str | PathLike[str] | None, provider: str = "cpu") -> CollisionPredictor | RangePerception:
    """`model` is a file, or a shipped model's name. Without one, that is `range`."""
    path = find_file(model, "models", ".onnx", default="range")
    measures_range = open_model(path, None)[1].task == RANGE_TASK
    return RangePerception(path, provider) if measures_range else CollisionPredictor(path, provider)
