"""Splits data sets by scene into frames to train on and frames held out."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from synfly_core import Camera, InputError
from synfly_io.dataset import Dataset, Frame, clips_of, unstack

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT_SCENES = 64
_POOL_SHARDS = 24

Item = TypeVar("Item")


def common_classes(datasets: Sequence[Dataset]) -> list[str]:
    for dataset in datasets:
        if dataset.manifest.classes != datasets[0].manifest.classes:
            raise InputError(f"{dataset.folder} has other classes than {datasets[0].folder}")
    return datasets[0].manifest.classes


class Split:
    """The last scenes of each data set are held out: a tenth, and at least `least_held`. None holds out nothing."""

    def __init__(self, datasets: Sequence[Dataset], least_held: int | None = 4) -> None:
        self._parts = []
        for dataset in datasets:
            scenes = int(dataset.read(dataset.manifest.shards[-1]).scene[-1]) + 1
            if least_held and scenes < 2 * least_held:
                raise InputError(
                    f"{dataset.folder} has {scenes} scenes, not the {2 * least_held} needed: give it 256 frames or more"
                )
            held = (
                0 if least_held is None else min(max(int(_HELD_OUT_SHARE * scenes), least_held), _MOST_HELD_OUT_SCENES)
            )
            self._parts.append((dataset, scenes - held))

    def held_out(self, most: int | None = None) -> list[tuple[Frame, Camera]]:
        found: list[tuple[Frame, Camera]] = []
        for dataset, first_held in dict.fromkeys(self._parts):  # one that is named twice is trained on twice as often
            start, camera = len(found), dataset.manifest.camera
            for shard in reversed(dataset.manifest.shards):
                frames = dataset.read(shard)
                found[start:start] = [(frame, camera) for frame in unstack(frames) if frame.scene >= first_held]
                if frames.scene[0] < first_held or (most and len(found) >= most):
                    break
        return found

    def shuffled(self, rng: np.random.Generator) -> Iterator[tuple[Frame, Camera]]:
        """Training frames without end, mixed from a few shards at a time."""
        return self._mixed(rng, iter)

    def shuffled_clips(self, rng: np.random.Generator) -> Iterator[tuple[list[Frame], Camera]]:
        """The same for clips. One that runs on into another shard is cut there."""
        return self._mixed(rng, clips_of)

    def _mixed(
        self, rng: np.random.Generator, items_of: Callable[[Iterator[Frame]], Iterator[Item]]
    ) -> Iterator[tuple[Item, Camera]]:
        shards = [(dataset, shard, held) for dataset, held in self._parts for shard in dataset.manifest.shards]
        while True:
            # Each data set's shards are spread evenly through a pass, so that every pool has the same mixture.
            places = [(rng.permutation(n) + rng.random()) / n for n in (len(d.manifest.shards) for d, _ in self._parts)]
            for chosen in np.array_split(np.concatenate(places).argsort(), -(-len(shards) // _POOL_SHARDS)):
                pool = [
                    (item, dataset.manifest.camera)
                    for dataset, shard, first_held in (shards[index] for index in chosen)
                    for item in items_of(frame for frame in unstack(dataset.read(shard)) if frame.scene < first_held)
                ]
                yield from (pool[index] for index in rng.permutation(len(pool)))
                del pool
