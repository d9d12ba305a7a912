"""The training loop: it spends a budget of time, shows progress, and continues after a kill."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from synfly_core.errors import InputError
from synfly_core.output import whole_output
from synfly_core.progress import progress
from synfly_core.training.optimiser import Optimisation, Optimiser

_WARM_UP_STEPS = 50
_DECAY_SHARE = 0.7
_CHECKPOINT_PERIOD_S = 20.0

Batch = TypeVar("Batch", bound=tuple[Tensor, ...])


@dataclass
class Run:
    device: str
    steps: int = 0
    seconds: float = 0.0


def fit(
    network: nn.Module,
    batches: Callable[[int], Iterator[Batch]],
    loss_of: Callable[[nn.Module, Batch], Tensor],
    optimisation: Optimisation,
    budget_s: float,
    checkpoint: Path,
    recipe: dict[str, Any],
) -> Run:
    """Train until the budget is spent, and leave the network on the CPU, ready to evaluate.

    `batches` takes the step to start at and yields named tuples. Only a checkpoint of the same `recipe` is continued.
    """
    run = Run("cuda" if torch.cuda.is_available() else "cpu")
    network.to(run.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = Optimiser(network, optimisation)
    if checkpoint.exists():
        _restore(checkpoint, network, optimiser, run, recipe)
        print(f"continuing from step {run.steps:,}, {run.seconds / 60:.1f} minutes in", file=sys.stderr)
    # Without hardware for it, bfloat16 is far slower than float32.
    mixed = torch.cuda.is_bf16_supported(False) if run.device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    began_s, saved_s, average = time.monotonic() - run.seconds, run.seconds, None
    stream = batches(run.steps)
    with progress("training") as update:
        while run.seconds < budget_s:
            batch = next(stream)
            with torch.autocast(run.device, torch.bfloat16, enabled=mixed):
                loss = loss_of(network, type(batch)(*(tensor.to(run.device) for tensor in batch)))
            run.steps += 1
            optimiser.step(loss, min(run.steps / _WARM_UP_STEPS, (1 - run.seconds / budget_s) / _DECAY_SHARE, 1.0))
            run.seconds = time.monotonic() - began_s
            average = loss.item() if average is None else 0.99 * average + 0.01 * loss.item()
            update(min(run.seconds / budget_s, 1.0), f"step {run.steps:,}, loss {average:.4f}")
            if run.seconds >= min(saved_s + min(_CHECKPOINT_PERIOD_S, budget_s / 5), budget_s):
                _save(checkpoint, network, optimiser, run, recipe)
                saved_s = run.seconds
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    return run


def _save(path: Path, network: nn.Module, optimiser: Optimiser, run: Run, recipe: dict[str, Any]) -> None:
    parts = {"network": network.state_dict(), "optimiser": optimiser.tensors()}
    tensors = {f"{part}/{name}": value.contiguous() for part, named in parts.items() for name, value in named.items()}
    with whole_output(path, overwrite=True) as draft:
        save_file(tensors, draft, {"steps": str(run.steps), "seconds": str(run.seconds), "recipe": json.dumps(recipe)})


def _restore(path: Path, network: nn.Module, optimiser: Optimiser, run: Run, recipe: dict[str, Any]) -> None:
    try:
        with safe_open(path, "pt") as file:
            about = file.metadata() or {}
    except SafetensorError as error:
        raise InputError(f"{path}: damaged checkpoint: delete it to start again") from error
    if about.get("recipe") != json.dumps(recipe):
        raise InputError(f"{path} belongs to a run with other data or settings: repeat those, or delete it")
    parts: dict[str, dict[str, Tensor]] = {"network": {}, "optimiser": {}}
    for key, value in load_file(path).items():
        part, name = key.split("/")
        parts[part][name] = value
    network.load_state_dict(parts["network"])
    optimiser.restore(parts["optimiser"])
    run.steps, run.seconds = int(about["steps"]), float(about["seconds"])
