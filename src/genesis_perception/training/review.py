"""Judges a translator as it trains, by signals that need no real label, and draws what it makes."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from genesis_perception.training.features import CELL_PX, Features
from genesis_perception.training.translator_batches import Sources
from genesis_perception.translation import signals
from genesis_perception.translation.translator import converter_inputs
from synfly_core import Array
from synfly_core.output import whole_output
from synfly_io.pictures import encoded, tiled

SIGNALS = ("geometry", "realism", "agreement")
_FRAMES, _SHOWN = 96, 8
_MOST_REAL_FRAMES = 512


class Reviewer:
    def __init__(self, sources: Sources, grid: Path) -> None:
        rng, frames, classes = (
            np.random.default_rng(0),
            sources.simulated.sample(_FRAMES),
            sources.simulated.manifest.classes,
        )
        self._grid, self._features, self._count = grid, Features(), len(classes)
        self.inputs = {
            name: torch.from_numpy(value)
            for name, value in converter_inputs(frames, sources.camera, len(classes), rng).items()
        }
        self._classes = np.stack([sources.classes_of(frame) for frame in frames])
        self.class_shares = np.bincount(self._classes.ravel(), minlength=len(classes)) / self._classes.size
        self.real = np.stack([sources.fitted(frame) for frame in sources.footage.sample(_MOST_REAL_FRAMES)])
        self.real_features = self._features(self.real)
        varied = (sources.varied or sources.simulated).sample(2 * _FRAMES)
        self._second_opinion = self._reading(
            np.stack([sources.varied_image(frame, rng) for frame in varied]),
            np.stack([sources.classes_of(frame) for frame in varied]),
        )

    def review(self, converter: nn.Module) -> list[float]:
        converted = self.show(converter)
        return [
            signals.geometry(converted, self._classes),
            signals.realism(self.inputs["image"].numpy(), converted, self.real[:: -(-len(self.real) // _FRAMES)]),
            signals.agreement(self._reading(converted, self._classes), self._second_opinion),
        ]

    @torch.no_grad()
    def show(self, converter: nn.Module) -> Array:
        """Convert the reviewed frames, and write a few between the simulated ones and real ones."""
        device = next(converter.buffers()).device
        chunks = zip(*(value.split(_SHOWN) for value in self.inputs.values()), strict=True)
        floats = torch.cat([converter(*(value.to(device) for value in chunk)).cpu() for chunk in chunks])
        converted: Array = (255 * floats.clamp(0, 1)).round().byte().contiguous().numpy()
        rows = [
            list(images[:: max(len(images) // _SHOWN, 1)][:_SHOWN])
            for images in (self.inputs["image"].numpy(), converted, self.real)
        ]
        with whole_output(self._grid, overwrite=True) as draft:
            draft.write_bytes(encoded(tiled(rows), ".png"))
        return converted

    def _reading(self, images: Array, classes: Array) -> Array:
        """The footage's classes by a quick model of these labelled images: a ridge regression on frozen features."""
        features: Tensor = self._features(images).flatten(0, 2)
        wanted = torch.eye(self._count)[
            classes[:, CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX].ravel().astype(int)
        ]
        weights = torch.linalg.solve(
            features.T @ features + 0.05 * len(features) * torch.eye(features.shape[1]), features.T @ wanted
        )
        return np.asarray((self.real_features @ weights + wanted.mean(0)).argmax(-1))
