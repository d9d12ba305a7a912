"""The segmenters. Each maps uint8 images (b, h, w, 3) to logits (b, classes, h / stride, w / stride)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synfly_core.training.pyramid import Backbone, Pyramid


class LightSegmenter(nn.Module):
    stride = 4

    def __init__(self, backbone: str, pretrained: bool, classes: int) -> None:
        super().__init__()
        self.pyramid, self.head = Pyramid(backbone, pretrained), nn.Conv2d(Pyramid.WIDTH, classes, 1)

    def forward(self, image: Tensor) -> Tensor:
        logits: Tensor = self.head(self.pyramid(image))
        return logits


class DeepLab(nn.Module):
    """DeepLabv2: a backbone dilated to a stride of 8, and the sum of four atrous classifiers. It has no CRF."""

    stride = 8

    def __init__(self, backbone: str, pretrained: bool, classes: int) -> None:
        super().__init__()
        self.features = Backbone(backbone, pretrained, (4,), output_stride=self.stride)
        self.head = nn.ModuleList(
            nn.Conv2d(self.features.widths[0], classes, 3, padding=rate, dilation=rate) for rate in (6, 12, 18, 24)
        )

    def forward(self, image: Tensor) -> Tensor:
        (features,) = self.features(image)
        return torch.stack([classifier(features) for classifier in self.head]).sum(0)


class Upsampled(nn.Module):
    """A segmenter as it is shipped: logits (b, h, w, classes)."""

    def __init__(self, network: LightSegmenter | DeepLab) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> Tensor:
        logits = functional.interpolate(self.network(image), scale_factor=self.network.stride, mode="bilinear")
        return logits.permute(0, 2, 3, 1)
