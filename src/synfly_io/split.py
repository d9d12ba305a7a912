"""Splits data sets by scene into frames to train on and frames held out."""

from collections.abc import Iterator, Sequence

import numpy as np

from synfly_core import Camera, InputError
from synfly_io.dataset import Dataset, Frame, unstack

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT_SCENES = 64
_POOL_SHARDS = 24


class Split:
    """The last scenes of each data set are held out."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        self._parts = []
        for dataset in datasets:
            scenes = int(dataset.read(dataset.manifest.shards[-1]).scene[-1]) + 1
            if scenes < 8:
                raise InputError(
                    f"{dataset.folder} has {scenes} scenes, and training needs 8: render 256 frames or more"
                )
            self._parts.append((dataset, scenes - min(max(int(_HELD_OUT_SHARE * scenes), 4), _MOST_HELD_OUT_SCENES)))

    def held_out(self) -> list[tuple[Frame, Camera]]:
        found = []
        for dataset, first_held in self._parts:
            for shard in reversed(dataset.manifest.shards):
                frames = dataset.read(shard)
                found += [(frame, dataset.manifest.camera) for frame in unstack(frames) if frame.scene >= first_held]
                if frames.scene[0] < first_held:
                    break
        return found

    def shuffled(self, rng: np.random.Generator) -> Iterator[tuple[Frame, Camera]]:
        """Training frames without end, mixed from a few shards at a time."""
        shards = [(dataset, shard, held) for dataset, held in self._parts for shard in dataset.manifest.shards]
        while True:
            # Each data set's shards are spread evenly through a pass, so that every pool has the same mixture.
            places = [(rng.permutation(n) + rng.random()) / n for n in (len(d.manifest.shards) for d, _ in self._parts)]
            for chosen in np.array_split(np.concatenate(places).argsort(), -(-len(shards) // _POOL_SHARDS)):
                pool = [
                    (frame, dataset.manifest.camera)
                    for dataset, shard, first_held in (shards[index] for index in chosen)
                    for frame in unstack(dataset.read(shard))
                    if frame.scene < first_held
                ]
                yield from (pool[index] for index in rng.permutation(len(pool)))
                del pool
