"""What the segmenter and the detector stand on: a timm backbone, and its features merged back to a fine grid."""

from typing import Any

import cv2
import numpy as np
import timm
import torch
from huggingface_hub import constants as hub
from torch import Tensor, nn
from torch.export import Dim
from torch.nn import functional

from synfly_core.arrays import Array
from synfly_core.errors import InputError
from synfly_core.model_file import STEP_PX

_LONGEST_WAIT_S = 86_400
DEFAULT_BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
FREE_SIDES = {"image": {axis: STEP_PX * Dim(name, min=1) for axis, name in ((1, "rows"), (2, "columns"))}}


def trial_images(image_rgb: Array) -> list[dict[str, Tensor]]:
    """Inputs of two sizes, to check an export by."""
    sizes = STEP_PX * np.array([(8, 6), (3, 5)])
    return [{"image": torch.from_numpy(cv2.resize(image_rgb, size))[None]} for size in sizes.tolist()]


class _InFloat32(nn.Conv2d):
    """On a CPU, the gradient of a large depthwise kernel takes ten times as long in bfloat16."""

    def forward(self, features: Tensor) -> Tensor:
        if not (self.training and features.is_cpu):
            return super().forward(features)
        with torch.autocast("cpu", enabled=False):
            return super().forward(features.float()).to(features.dtype)


class Backbone(nn.Module):
    """From uint8 images (b, h, w, 3) to the features at `levels`, where level n has a stride of 2 ** (n + 1)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, pretrained: bool, levels: tuple[int, ...], **options: Any) -> None:
        super().__init__()
        if not timm.is_model(name):
            raise InputError(f"'{name}' is not one of timm's models")
        # Those behind a mirror set this to decades, which overflows the time-out of the hub's HTTP client.
        hub.HF_HUB_ETAG_TIMEOUT = min(hub.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_S)
        try:
            whole: Any = timm.create_model(name, pretrained=pretrained, **options)
            whole.prune_intermediate_layers(list(levels))
            self.widths = [part.shape[1] for part in self._of(whole.eval(), torch.zeros(1, 3, 64, 64), levels)]
        except (AssertionError, AttributeError, IndexError, TypeError) as error:
            raise InputError(f"'{name}' cannot serve as a backbone here: {error}") from error
        except Exception as error:  # those of the hub's client share no narrower base
            remedy = "connect once to download them, or pass --scratch where the command has it"
            raise InputError(f"no pretrained weights for '{name}' ({type(error).__name__}): {remedy}") from error
        for layer in whole.modules():
            if type(layer) is nn.Conv2d and layer.groups > 1 and layer.kernel_size[0] > 3:
                layer.__class__ = _InFloat32
        self.backbone, self._levels = whole, levels
        for buffer, key in (("mean", "mean"), ("deviation", "std")):
            self.register_buffer(buffer, 255 * torch.tensor(whole.pretrained_cfg[key])[:, None, None], persistent=False)

    @staticmethod
    def _of(network: Any, image: Tensor, levels: tuple[int, ...]) -> list[Tensor]:
        return list(network.forward_intermediates(image, list(levels), stop_early=True, intermediates_only=True))

    def forward(self, image: Tensor) -> list[Tensor]:
        return self._of(self.backbone, (image.permute(0, 3, 1, 2).float() - self.mean) / self.deviation, self._levels)


def convolution(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, padding=dilation * (kernel // 2), dilation=dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Pyramid(nn.Module):
    """From uint8 images (b, h, w, 3) to features (b, WIDTH, h / 4, w / 4)."""

    WIDTH = 32

    def __init__(self, backbone: str, pretrained: bool) -> None:
        super().__init__()
        self.features = Backbone(backbone, pretrained, (1, 2, 3))
        fine, middle, coarse = self.features.widths
        self.coarse = nn.Sequential(convolution(coarse, 64, dilation=2), convolution(64, 64, 1))
        self.from_middle, self.from_fine = nn.Conv2d(middle, 64, 1), nn.Conv2d(fine, self.WIDTH, 1)
        self.middle, self.fine = convolution(64, self.WIDTH), convolution(self.WIDTH, self.WIDTH)

    def forward(self, image: Tensor) -> Tensor:
        return self.merged(self.features(image))

    def merged(self, levels: list[Tensor]) -> Tensor:
        fine, middle, coarse = levels
        merged = self.middle(functional.interpolate(self.coarse(coarse), scale_factor=2) + self.from_middle(middle))
        features: Tensor = self.fine(functional.interpolate(merged, scale_factor=2) + self.from_fine(fine))
        return features
