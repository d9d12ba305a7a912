"""Brings batches to the device, from as many processes as it takes to keep that busy."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

Batch = TypeVar("Batch", bound=tuple[Tensor, ...])


class _Stream(IterableDataset[Batch]):
    def __init__(self, batches: Callable[[np.random.Generator], Iterator[Batch]], seeds: list[int]) -> None:
        self._batches, self._seeds = batches, seeds

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        cv2.setNumThreads(0)  # its pool fights with torch's, and does not survive a fork
        return self._batches(np.random.default_rng([*self._seeds, worker.id if worker else 0]))


def feed(
    batches: Callable[[np.random.Generator], Iterator[Batch]], seeds: list[int], device: torch.device, processes: int
) -> Iterator[Batch]:
    loader = DataLoader(
        _Stream(batches, seeds),
        batch_size=None,
        num_workers=processes,
        pin_memory=device.type == "cuda",
        multiprocessing_context="fork" if processes else None,  # Python's default would have to pickle `batches`
    )
    for batch in loader:
        yield type(batch)(*(tensor.to(device, non_blocking=True) for tensor in batch))
