"""The optimiser: Adam, SGD with momentum, or Muon on the weight matrices with Adam on the rest."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Optimisation:
    learning_rate: float
    l2: float = 0.0  # added to the gradient of the weights
    weight_decay: float = 0.0  # decoupled, on Muon's matrices
    method: Literal["adam", "muon", "sgd"] = "adam"
    betas: tuple[float, float] = (0.9, 0.99)
    longest_gradient: float = 2.0
    warm_up_steps: int = 50
    decay_share: float = 0.7  # the last part of the budget, over which the rate falls to 0
    pretrained_rate: float = 1.0  # the share of the rate that the network's `backbone` learns at

    def rate_share(self, step: int, spent_share: float) -> float:
        return min(step / self.warm_up_steps, (1 - spent_share) / self.decay_share, 1.0)


def _as_matrix(weight: Tensor) -> Tensor:
    """A 2-D view of a linear or channels-last convolution weight: Muon takes only matrices."""
    return (weight.permute(0, 2, 3, 1) if weight.ndim == 4 else weight).reshape(len(weight), -1)


class Optimiser:
    def __init__(self, network: nn.Module, settings: Optimisation) -> None:
        self._network, self._settings = network, settings
        layers = [layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
        weights = {id(weight) for weight in layers}
        # The output layer's rows have unlike scales, which Muon would even out, and a depthwise kernel is no matrix.
        matrices = {id(weight) for weight in layers[:-1] if settings.method == "muon" and weight[0].numel() > 25}
        self._matrices: list[tuple[Tensor, nn.Parameter]] = []
        groups: dict[tuple[bool, float, float], list[Tensor]] = defaultdict(list)
        for name, weight in network.named_parameters():
            rate = settings.learning_rate * (settings.pretrained_rate if "backbone." in name else 1.0)
            if weight.requires_grad and id(weight) in matrices:
                self._matrices.append((weight, nn.Parameter(_as_matrix(weight.data))))
                groups[True, rate, settings.weight_decay].append(self._matrices[-1][1])
            elif weight.requires_grad:
                groups[False, rate, settings.l2 * (id(weight) in weights)].append(weight)
        plain, by_muon = list[dict[str, Any]](), list[dict[str, Any]]()
        for (muon, rate, decay), members in groups.items():
            (by_muon if muon else plain).append({"params": members, "full_rate": rate, "weight_decay": decay})
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.SGD(plain, momentum=settings.betas[0])
            if settings.method == "sgd"
            else torch.optim.Adam(plain, betas=settings.betas, fused=True)
        ]
        if by_muon:
            self._parts.append(torch.optim.Muon(by_muon, adjust_lr_fn="match_rms_adamw"))

    def step(self, loss: Tensor, rate_share: float) -> None:
        self._network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(
            self._network.parameters(), self._settings.longest_gradient, error_if_nonfinite=True, foreach=True
        )
        for weight, matrix in self._matrices:
            assert weight.grad is not None
            matrix.grad = _as_matrix(weight.grad)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = group["full_rate"] * rate_share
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
