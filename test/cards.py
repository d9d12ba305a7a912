"""The shipped one-frame model, with another card."""

import json

import onnx

from synfly_core.model_file import CARD_KEY
from synfly_core.resources import shipped

MODEL = shipped("models") / "collision.onnx"


def with_card(path, **changes):
    model = onnx.load(MODEL)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    metadata[CARD_KEY] = json.dumps(json.loads(metadata[CARD_KEY]) | changes)
    onnx.helper.set_model_props(model, metadata if changes else {})
    onnx.save(model, path)
