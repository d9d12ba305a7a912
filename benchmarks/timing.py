"""Times rivals in turns, so that a busy moment hits each alike."""

import time
from collections.abc import Callable, Mapping

import numpy as np


def milliseconds(rivals: Mapping[str, Callable[[], object]], rounds: int, repeats: int = 1) -> dict[str, np.ndarray]:
    taken: dict[str, list[float]] = {name: [] for name in rivals}
    for run in rivals.values():
        run()
    for _ in range(rounds):
        for name, run in rivals.items():
            for _ in range(repeats):
                began = time.perf_counter()
                run()
                taken[name].append(1000 * (time.perf_counter() - began))
    return {name: np.array(values) for name, values in taken.items()}
