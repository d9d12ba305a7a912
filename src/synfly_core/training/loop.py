"""The training loop: it spends a budget of time, shows progress, and continues after a kill."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from synfly_core.errors import InputError
from synfly_core.output import whole_output
from synfly_core.progress import progress
from synfly_core.training.feed import Batch, feed
from synfly_core.training.optimiser import Optimisation, Optimiser
from synfly_core.training.team import joined_team

_CHECKPOINT_PERIOD_S = 20.0

Network = TypeVar("Network", bound=nn.Module)


@dataclass
class Run:
    device: str
    budget_s: float
    steps: int = 0
    seconds: float = 0.0
    processes: int = 1

    @property
    def spent_share(self) -> float:
        return min(self.seconds / self.budget_s, 1.0)

    def summary(self, batch_size: int) -> dict[str, Any]:
        """For a model's card."""
        seen = self.steps * batch_size * self.processes
        return {
            "minutes": round(self.seconds / 60, 1),
            "images_seen": seen,
            "device": self.device,
            "processes": self.processes,
        }


class _Loss(nn.Module, Generic[Network, Batch]):
    """The whole way from a batch to its loss as one module, which is what data-parallel training wraps."""

    def __init__(self, network: Network, loss_of: Callable[[Network, Batch], Tensor]) -> None:
        super().__init__()
        self.network, self._loss_of = network, loss_of

    def forward(self, batch: Batch) -> Tensor:
        return self._loss_of(self.network, batch)


def fit(
    network: Network,
    batches: Callable[[np.random.Generator], Iterator[Batch]],
    loss_of: Callable[[Network, Batch], Tensor],
    optimisation: Optimisation,
    budget_s: float,
    checkpoint: Path,
    recipe: dict[str, Any],
    after_step: Callable[[Run], None] = lambda _: None,
) -> Run:
    """Train until the budget is spent, and leave the network on the CPU, ready to evaluate.

    `batches` yields named tuples. Only a checkpoint of the same `recipe` is continued. Under torchrun every process
    trains on batches of its own, and only the first returns.
    """
    with joined_team() as team:
        run = Run(team.device.type, budget_s, processes=team.size)
        network.to(team.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        optimiser = Optimiser(network, optimisation)
        if checkpoint.exists():
            _restore(checkpoint, network, optimiser, run, recipe)
            print(f"continuing from step {run.steps:,}, {run.seconds / 60:.1f} minutes in", file=sys.stderr)
        together = team.wrapped(_Loss(network, loss_of))
        # Without hardware for it, bfloat16 is far slower than float32.
        mixed = torch.cuda.is_bf16_supported(False) if run.device == "cuda" else torch.cpu._is_avx512_bf16_supported()
        began_s, saved_s, average = time.monotonic() - run.seconds, run.seconds, None
        stream = feed(batches, [recipe["seed"], run.steps, team.rank], team.device, team.feeders)
        with progress("training") as update:
            while run.seconds < budget_s:
                with torch.autocast(run.device, torch.bfloat16, enabled=mixed):
                    loss = together(next(stream))
                run.steps += 1
                optimiser.step(loss, optimisation.rate_share(run.steps, run.spent_share))
                run.seconds = team.agreed(time.monotonic() - began_s)
                after_step(run)
                average = loss.item() if average is None else 0.99 * average + 0.01 * loss.item()
                if team.rank == 0:
                    update(run.spent_share, f"step {run.steps:,}, loss {average:.4f}")
                    if run.seconds >= min(saved_s + min(_CHECKPOINT_PERIOD_S, budget_s / 5), budget_s):
                        _save(checkpoint, network, optimiser, run, recipe)
                        saved_s = run.seconds
    if team.rank:
        sys.exit(0)
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    return run


def _save(path: Path, network: nn.Module, optimiser: Optimiser, run: Run, recipe: dict[str, Any]) -> None:
    parts = {"network": network.state_dict(), "optimiser": optimiser.tensors()}
    tensors = {f"{part}/{name}": value.contiguous() for part, named in parts.items() for name, value in named.items()}
    about = {"steps": str(run.steps), "seconds": str(run.seconds), "recipe": json.dumps(recipe)}
    with whole_output(path, overwrite=True) as draft:
        draft.write_bytes(save(tensors, about))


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
