"""Batches for the range network, from clips."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from genesis_perception.collision.ranging.cues import CHANNELS, MIRRORED_CHANNELS, Cues
from genesis_perception.collision.ranging.lens import lens_for
from genesis_perception.collision.ranging.picture import remoteness_of
from genesis_perception.training.clip_errors import estimated_poses, refilmed
from synfly_core import Array, Camera
from synfly_io import Frame

BATCH = 32
# Making a frame's cues costs as much as a step on it, so each is drawn this often, from a pool.
_USES = 5
_POOL_EXAMPLES, _FIRST_EXAMPLES = 8000, 600  # a pool for each shape of frame; an example takes 0.2 MB
_FIRST_FRAME_SHARE = 0.35  # a clip's first frame has no parallax, which is rarer in flight

Clip = tuple[list[Frame], Camera]


class RangeBatch(NamedTuple):
    cues: Tensor
    remoteness: Tensor  # NaN where there is no reading


def examples_of(clip: Clip, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Each frame's cues (rows, columns, CHANNELS) and true remoteness, as an erring vehicle would have filmed it."""
    frames, camera = clip
    lens = lens_for(camera)
    times_s = np.array([frame.time_s for frame in frames])
    poses = estimated_poses(times_s, np.array([frame.world_from_camera for frame in frames]), rng)
    pictures, cues = refilmed([lens.picture(frame.image) for frame in frames], rng), Cues(lens)
    for index, frame in enumerate(frames):
        shown, _ = cues.of(times_s[index], pictures[index], poses[index])
        if index or rng.random() < _FIRST_FRAME_SHARE:
            depth_m = lens.readings(frame.depth_m)
            by_cell = cv2.transpose(shown.reshape(CHANNELS, -1)).reshape(*depth_m.shape, CHANNELS)
            yield by_cell, remoteness_of(np.where(depth_m > 0, depth_m, np.float32("nan")))


class _Pool:
    """The newest examples of one shape."""

    def __init__(self, rows: int, columns: int) -> None:
        self._cues = np.empty((_POOL_EXAMPLES, rows, columns, CHANNELS), np.uint8)
        self._truths = np.empty((_POOL_EXAMPLES, rows, columns), np.float32)
        self.added = 0

    def add(self, cues: Array, truth: Array) -> None:
        place = self.added % _POOL_EXAMPLES
        self._cues[place], self._truths[place] = cues, truth
        self.added += 1

    def batch(self, rng: np.random.Generator) -> RangeBatch:
        """Half of it is mirrored."""
        chosen = rng.integers(min(self.added, _POOL_EXAMPLES), size=BATCH)
        cues, truths = self._cues[chosen], self._truths[chosen]
        for index in range(0, BATCH, 2):
            mirrored = cv2.flip(cues[index], 1)
            mirrored[..., : len(MIRRORED_CHANNELS)] = mirrored[..., MIRRORED_CHANNELS]
            cues[index], truths[index] = mirrored, truths[index, :, ::-1]
        return RangeBatch(torch.from_numpy(cues).permute(0, 3, 1, 2), torch.from_numpy(truths))


def range_batches(clips: Iterator[Clip], rng: np.random.Generator) -> Iterator[RangeBatch]:
    pools: dict[tuple[int, ...], _Pool] = {}
    wanted = float(_FIRST_EXAMPLES)
    while True:
        while wanted > 0:
            for cues, truth in examples_of(next(clips), rng):
                if truth.shape not in pools:
                    pools[truth.shape] = _Pool(*truth.shape)
                pools[truth.shape].add(cues, truth)
                wanted -= 1
        sizes = np.array([pool.added for pool in pools.values()])
        yield list(pools.values())[rng.choice(len(sizes), p=sizes / sizes.sum())].batch(rng)
        wanted += BATCH / _USES
