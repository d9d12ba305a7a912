"""Writes a trained network as a model file and its weights, after checking the ONNX against torch."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from synfly_core.errors import InputError
from synfly_core.model_file import CARD_KEY, SEAL_KEY, Card, open_model, seal
from synfly_core.output import check_output, whole_output

_TOLERANCE = 1e-3
_OPSET, _IR_VERSION = 18, 8  # what onnxruntime 1.14 reads: Jetson wheels lag behind


class ModelOutput:
    """The files of one training run. Making one refuses a taken path, before any time is spent."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        if path.suffix != ".onnx":
            raise InputError(f"{path}: a model's name must end in .onnx")
        self._path, self._weights, self._overwrite = path, path.with_suffix(".safetensors"), overwrite
        self.checkpoint = path.with_suffix(".checkpoint")
        check_output(self._path, overwrite)
        check_output(self._weights, overwrite)

    def write(
        self,
        shipped: nn.Module,
        trained: nn.Module,
        trials: list[dict[str, Tensor]],
        free_axes: dict[str, dict[int, str]],
        card: Card,
        scores_of: Callable[[Path], dict[str, Any]],
    ) -> Card:
        """Export `shipped`, try it on the `trials`' inputs, and put what `scores_of` measures on its card."""
        graph = _graph(shipped.eval(), trials[0], free_axes)
        with (
            whole_output(self._path, self._overwrite) as draft,
            whole_output(self._weights, self._overwrite) as weights,
        ):
            _save(graph, card, draft)
            _check(draft, shipped, trials)
            card = card.model_copy(update={"scores": scores_of(draft)})
            _save(graph, card, draft)
            weights.write_bytes(save({name: value.contiguous() for name, value in trained.state_dict().items()}))
        self.checkpoint.unlink(missing_ok=True)
        return card


def load_weights(network: nn.Module, model: Path, task: str) -> Card:
    """Start `network` from the `.safetensors` beside a model, and return that model's card."""
    _, card = open_model(model, task)
    try:
        network.load_state_dict(load_file(model.with_suffix(".safetensors")))
    except (SafetensorError, RuntimeError) as error:
        raise InputError(f"{model.with_suffix('.safetensors')}: damaged, or the weights of another preset") from error
    return card


def _graph(network: nn.Module, inputs: dict[str, Tensor], free_axes: dict[str, dict[int, str]]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network,
            kwargs=inputs,
            dynamic_shapes=free_axes,
            output_names=["output"],
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    graph: onnx.ModelProto = program.model_proto
    graph.ir_version = _IR_VERSION
    # The exporter notes stack traces, with the paths of the machine that trained.
    for item in (graph.graph, *graph.graph.node, *graph.graph.value_info, *graph.graph.input, *graph.graph.output):
        item.ClearField("metadata_props")
    return graph


def _save(graph: onnx.ModelProto, card: Card, path: Path) -> None:
    graph.ClearField("metadata_props")
    onnx.helper.set_model_props(graph, {CARD_KEY: card.model_dump_json(), SEAL_KEY: seal(graph.SerializeToString())})
    path.write_bytes(graph.SerializeToString())


def _check(path: Path, network: nn.Module, trials: list[dict[str, Tensor]]) -> None:
    session, _ = open_model(path, None)
    for inputs in trials:
        with torch.no_grad():
            expected = network(**inputs).numpy()
        gap = np.abs(session.run(None, {name: value.numpy() for name, value in inputs.items()})[0] - expected).max()
        if not gap < _TOLERANCE:
            raise RuntimeError(f"the exported network differs from the trained one by {gap:.2g}")
