"""The processes that train one network together: those that torchrun started, or just this one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed, nn

_MOST_FEEDERS = 12


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def feeders(self) -> int:
        """Processes to make batches in. On a CPU they would only take cores from the training."""
        spare = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
        return min(max(spare, 0), _MOST_FEEDERS) if self.device.type == "cuda" else 0

    def wrapped(self, module: nn.Module) -> nn.Module:
        return (
            nn.parallel.DistributedDataParallel(module, broadcast_buffers=False, find_unused_parameters=True)
            if self.size > 1
            else module
        )

    def agreed(self, seconds: float) -> float:
        """The first process's clock, so that all take the same rate and stop at the same step."""
        if self.size == 1:
            return seconds
        shared = torch.tensor(seconds, dtype=torch.float64, device=self.device)
        distributed.broadcast(shared, 0)
        return shared.item()


@contextmanager
def joined_team() -> Iterator[Team]:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = True
    if not distributed.is_torchelastic_launched():
        yield Team(device)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
