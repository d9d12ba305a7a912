"""A pretrained backbone's view of images, frozen: patches that look alike lie close together in it."""

import torch
from torch import Tensor
from torch.nn import functional

from synfly_core import Array
from synfly_core.training.pyramid import DEFAULT_BACKBONE, Backbone

CELL_PX = 8
_CHUNK = 16


class Features:
    def __init__(self) -> None:
        self._backbone = Backbone(DEFAULT_BACKBONE, True, (2, 3)).eval()

    def __call__(self, images: Array) -> Tensor:
        """(n, rows, columns, features), one for each cell of `CELL_PX`. The images are doubled, as they are small."""
        found = []
        for chunk in torch.from_numpy(images).split(_CHUNK):
            doubled = functional.interpolate(chunk.permute(0, 3, 1, 2).float(), scale_factor=2, mode="bilinear")
            with torch.no_grad():
                fine, coarse = self._backbone(doubled.permute(0, 2, 3, 1))
            found.append(torch.cat([functional.avg_pool2d(fine, 2), coarse], 1).permute(0, 2, 3, 1))
        features = torch.cat(found)
        return (features - features.mean((0, 1, 2))) / (features.std((0, 1, 2)) + 1e-3)
