"""The optimiser: Adam, or Muon on the weight matrices with Adam on the rest."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Optimisation:
    learning_rate: float
    l2: float = 0.0  # added to the gradient of the weights
    weight_decay: float = 0.0  # decoupled, on Muon's matrices
    muon: bool = False


def _as_matrix(weight: Tensor) -> Tensor:
    """A 2-D view of a linear or channels-last convolution weight: Muon takes only matrices."""
    return (weight.permute(0, 2, 3, 1) if weight.ndim == 4 else weight).reshape(len(weight), -1)


class Optimiser:
    def __init__(self, network: nn.Module, settings: Optimisation) -> None:
        self._network, self._rate = network, settings.learning_rate
        layers = [layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
        rest = [p for p in network.parameters() if all(p is not weight for weight in layers)]
        # The output layer's rows have unlike scales, which Muon would even out.
        self._matrices = [(weight, nn.Parameter(_as_matrix(weight.data))) for weight in layers[:-1] if settings.muon]
        groups: list[dict[str, Any]] = [
            {"params": layers[len(self._matrices) :], "weight_decay": settings.l2},
            {"params": rest},
        ]
        self._parts: list[torch.optim.Optimizer] = [torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)]
        if self._matrices:
            matrices = [matrix for _, matrix in self._matrices]
            self._parts.append(
                torch.optim.Muon(matrices, weight_decay=settings.weight_decay, adjust_lr_fn="match_rms_adamw")
            )

    def step(self, loss: Tensor, rate_share: float) -> None:
        self._network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self._network.parameters(), 2.0, error_if_nonfinite=True)
        for weight, matrix in self._matrices:
            assert weight.grad is not None
            matrix.grad = _as_matrix(weight.grad)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = self._rate * rate_share
            part.step()

    def tensors(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{name}": value
            for number, part in enumerate(self._parts)
            for index, state in part.state_dict()["state"].items()
            for name, value in state.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        saved = [part.state_dict() for part in self._parts]
        for key, value in tensors.items():
            number, index, name = key.split(".")
            weight = [p for group in self._parts[int(number)].param_groups for p in group["params"]][int(index)]
            # The fused update walks memory, so a moment must be laid out as its weight is.
            state = torch.empty_like(weight).copy_(value) if value.shape == weight.shape else value
            saved[int(number)]["state"].setdefault(int(index), {})[name] = state
        for part, content in zip(self._parts, saved, strict=True):
            part.load_state_dict(content)
