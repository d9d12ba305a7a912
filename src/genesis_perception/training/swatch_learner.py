"""The default translator. A task network and the swatches that it finds in the footage improve each other.

The reader first learns the world's classes from randomised frames, by shape and place alone. It then labels the
footage, and swatches are cut by those labels. Task consistency closes the loop: the reader must find the
simulator's true labels in the converted frames, which teaches it the place's looks, so the next swatches are truer.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from genesis_perception.training.features import CELL_PX
from genesis_perception.training.painter import Painter
from genesis_perception.training.segmentation_networks import LightSegmenter
from genesis_perception.training.translator_batches import Batch
from synfly_core import Array, Camera
from synfly_core.training.loop import Run
from synfly_core.training.optimiser import Optimisation
from synfly_core.training.pyramid import DEFAULT_BACKBONE
from synfly_io.dataset import IGNORED

_NEIGHBOURS, _CANDIDATES = 20, 6000
_SURE = 0.6
_CHUNK = 32


class SwatchLearner(nn.Module):
    optimisation = Optimisation(3e-3, warm_up_steps=20, decay_share=0.5, pretrained_rate=0.3)
    sizes = 8, 0, 16
    has_swatches: Tensor

    def __init__(self, camera: Camera, class_shares: Array, real: Array, real_features: Tensor) -> None:
        super().__init__()
        self.reader = LightSegmenter(DEFAULT_BACKBONE, True, len(class_shares))
        self.converter = Painter(camera, len(class_shares))
        self.register_buffer("has_swatches", torch.tensor(False))
        self._real, self._shares = real, torch.tensor(class_shares, dtype=torch.float32)
        cells = functional.normalize(real_features.flatten(0, 2), dim=1)
        candidates = torch.randperm(len(cells))[:_CANDIDATES]
        nearest = [(chunk @ cells[candidates].T).topk(_NEIGHBOURS).indices for chunk in cells.split(2048)]
        self._neighbours = candidates[torch.cat(nearest)]

    def loss(self, batch: Batch) -> Tensor:
        images, classes = batch.varied.float(), batch.varied_classes
        if self.has_swatches:
            with torch.autocast(images.device.type, enabled=False):
                painted = (
                    255
                    * self.converter(*batch[:5])
                    * torch.empty_like(images[: len(batch.image), :1, :1, :1]).uniform_(0.7, 1.3)
                )
            truth = batch.part_classes.gather(1, batch.parts.flatten(1)).view_as(batch.parts)
            mirrored = torch.rand(len(truth), 1, 1, device=truth.device) < 0.5
            images = torch.cat(
                [torch.where(mirrored[..., None], painted.flip(2), painted).clamp(max=255), images[len(truth) :]]
            )
            classes = torch.cat([torch.where(mirrored, truth.flip(2), truth), classes[len(truth) :]])
        weights = ((self._shares + 0.01) ** -0.25).to(images.device)
        return functional.cross_entropy(self.reader(images).float(), classes[:, 2::4, 2::4].long(), weights)

    def advance(self, run: Run, reviewing: bool) -> None:
        if reviewing:
            self.converter.cut(self._real, self.beliefs(), np.random.default_rng(run.steps))
            self.has_swatches.fill_(True)

    def labels(self) -> Array:
        beliefs = self.beliefs()
        return np.where(beliefs.max(1) > _SURE, beliefs.argmax(1), IGNORED).astype(np.uint8)

    @torch.no_grad()
    def beliefs(self) -> Array:
        """Class weights (n, classes, h, w) of the footage: the reader's, put to a vote among like patches."""
        training = self.reader.training
        self.reader.eval()
        chunks = (chunk.to(self.has_swatches.device) for chunk in torch.from_numpy(self._real).split(_CHUNK))
        read = torch.cat(
            [(self.reader(chunk) + self.reader(chunk.flip(2)).flip(3)).cpu() / 2 for chunk in chunks]
        ).softmax(1)
        self.reader.train(training)
        cells = functional.avg_pool2d(read, CELL_PX // self.reader.stride).permute(0, 2, 3, 1)
        votes = functional.embedding_bag(self._neighbours, cells.flatten(0, 2)).view_as(cells).permute(0, 3, 1, 2)
        beliefs = functional.interpolate(votes, read.shape[2:], mode="bilinear") * read.sqrt()
        beliefs = beliefs / (beliefs.sum(1, keepdim=True) + 1e-9)
        # A vote favours the common classes, and each round would drown the rare ones deeper.
        for _ in range(3):
            beliefs = (
                beliefs * ((self._shares[:, None, None] + 1e-4) / (beliefs.mean((0, 2, 3), keepdim=True) + 1e-4)) ** 0.5
            )
            beliefs = beliefs / (beliefs.sum(1, keepdim=True) + 1e-9)
        return functional.interpolate(beliefs, self._real.shape[1:3], mode="bilinear").numpy()
