"""The detector: at every fourth pixel, whether a drone's middle is there, its box and its class."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from synfly_core.training.pyramid import Pyramid, convolution

_PRIOR = 0.01
_KIND_WIDTH = 160


class DetectorNetwork(nn.Module):
    """From uint8 images (b, h, w, 3) to (b, 5 + classes, h / 4, w / 4).

    The channels are the logit of a middle, its offset and the logarithm of its size in cells, and class logits.
    One heat map serves all classes, so a drone of an unknown type is still found.
    """

    def __init__(self, backbone: str, pretrained: bool, classes: int) -> None:
        super().__init__()
        self.pyramid = Pyramid(backbone, pretrained)
        # Telling types apart takes the whole drone and many features, so it is done at the coarsest level.
        wide = convolution(self.pyramid.features.widths[-1], _KIND_WIDTH)
        self.kinds = (
            nn.Sequential(wide, nn.Conv2d(_KIND_WIDTH, classes, 1), nn.Upsample(scale_factor=4, mode="bilinear"))
            if classes > 1
            else None
        )
        self.boxes = nn.Conv2d(Pyramid.WIDTH, 5, 1)
        self.boxes.bias = nn.Parameter(torch.tensor([math.log(_PRIOR), 0.0, 0.0, 1.8, 1.2]))

    def forward(self, image: Tensor) -> Tensor:
        levels = self.pyramid.features(image)
        boxes = self.boxes(self.pyramid.merged(levels)).float()
        return torch.cat([boxes, self.kinds(levels[-1]).float() if self.kinds else torch.zeros_like(boxes[:, :1])], 1)


class WithPeaks(nn.Module):
    """A detector as it is shipped: the first channel becomes two, the probability and the highest one next to it."""

    def __init__(self, network: DetectorNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> Tensor:
        answer = self.network(image)
        heat = answer[:, :1].sigmoid()
        return torch.cat([heat, functional.max_pool2d(heat, 3, 1, 1), answer[:, 1:]], 1)
