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
from synfly_core.output import check_output, remove_output, whole_output

_TOLERANCE = 1e-3
_OPSET, _IR_VERSION = 18, 8  # what onnxruntime 1.14 reads: Jetson wheels lag behind

FreeAxes = dict[str, dict[int, Any]]  # by input: the axes that may take any size


class ModelOutput:
    """The files of one training run. Making one refuses a taken path, before any time is spent."""

    def __init__(self, path: Path, overwrite: bool, extra: str = ".safetensors") -> None:
        """`extra` is the suffix of the file that goes beside the model. A run that was killed may have written it."""
        if path.suffix != ".onnx":
            raise InputError(f"{path}: a model's name must end in .onnx")
        self._path, self._overwrite = path, overwrite
        self.checkpoint = path.with_suffix(".checkpoint")
        check_output(self._path, overwrite)
        check_output(self.checkpoint, overwrite=True)
        self.extra = path.with_suffix(extra)
        check_output(self.extra, overwrite or self.checkpoint.exists())

    def write(
        self,
        shipped: nn.Module,
        trained: nn.Module | None,
        trials: list[dict[str, Tensor]],
        free_axes: FreeAxes,
        card: Card,
        scores_of: Callable[[Path], dict[str, Any]],
    ) -> Card:
        """Export `shipped`, try it on the `trials`' inputs, and put what `scores_of` measures on its card.

        The weights of `trained` go beside it, for fine-tuning.
        """
        graph = _graph(shipped.eval(), trials[0], free_axes)
        with whole_output(self._path, self._overwrite) as draft:
            _save(graph, card, draft)
            _check(draft, shipped, trials)
            card = card.model_copy(update={"scores": scores_of(draft)})
            _save(graph, card, draft)
            if trained:
                with whole_output(self.extra, overwrite=True) as weights:
                    weights.write_bytes(
                        save({name: value.contiguous() for name, value in trained.state_dict().items()})
                    )
        remove_output(self.checkpoint)
        return card


def load_weights(network: nn.Module, model: Path, task: str, fresh: str | None = None) -> Card:
    """Start `network` from the `.safetensors` beside a model, and return that model's card.

    The layer named `fresh` keeps its own weights: it is one whose meaning has changed.
    """
    _, card = open_model(model, task)
    own = network.state_dict()
    kept = {name: value for name, value in own.items() if fresh and name.startswith(f"{fresh}.")}
    try:
        stored = load_file(model.with_suffix(".safetensors"))
        network.load_state_dict({name: value for name, value in stored.items() if name in own} | kept)
    except (SafetensorError, RuntimeError) as error:
        raise InputError(f"{model.with_suffix('.safetensors')}: damaged, or the weights of another preset") from error
    return card


def _graph(network: nn.Module, inputs: dict[str, Tensor], free_axes: FreeAxes) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network,
            kwargs=inputs,
            dynamic_shapes=free_axes or None,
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
        gap = np.abs(
            session.run(None, {item.name: inputs[item.name].numpy() for item in session.get_inputs()})[0] - expected
        ).max()
        if not gap < _TOLERANCE * max(np.abs(expected).max(), 1.0):
            raise RuntimeError(f"the exported network differs from the trained one by {gap:.2g}")
