"""The range network: a small U-Net from a frame's cues to three quantiles of each cell's depth."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu, softplus

from genesis_perception.collision.ranging.cues import CHANNELS
from genesis_perception.collision.ranging.sweep import NEUTRAL

_WIDTHS = 32, 48, 64, 96
_LAST_WIDTH = 16
_LEVELS_PER_UNIT = 48.0
_USUAL_REMOTENESS = 1.4


def _convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation)
    nn.init.kaiming_normal_(layer.weight, a=1.0)
    return layer


class _Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.layer = _convolution(width, width, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return relu(features + self.layer(features))


class _Lines(nn.Module):
    """Tells each cell about its whole row and column. A beam or a post shows its depth only in places."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.by_row, self.by_column = nn.Conv2d(width, width, 1), nn.Conv2d(width, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        rows = self.by_row(features.mean(3, keepdim=True))
        columns = self.by_column(features.mean(2, keepdim=True))
        return relu(features + rows + columns)


class _Up(nn.Module):
    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow, self.mix = nn.Conv2d(coarse, fine, 1), _Residual(fine)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        mixed: Tensor = self.mix(fine + interpolate(self.narrow(coarse), scale_factor=2.0))
        return mixed


def _down(inputs: int, outputs: int, *rest: nn.Module) -> nn.Sequential:
    return nn.Sequential(_convolution(inputs, outputs, stride=2), nn.ReLU(), *rest)


class RangeNetwork(nn.Module):
    """Takes cues (n, CHANNELS, rows, columns) of any size in eights, and gives remoteness (n, 3, rows, columns)."""

    def __init__(self) -> None:
        super().__init__()
        whole, half, quarter, eighth = _WIDTHS
        self.stem = nn.Conv2d(CHANNELS, whole, 1)
        self.to_half = _down(whole, half, _Residual(half))
        self.to_quarter = _down(half, quarter, _Residual(quarter), _Lines(quarter), _Residual(quarter))
        self.to_eighth = _down(
            quarter, eighth, _Residual(eighth), _Residual(eighth, 2), _Lines(eighth), _Residual(eighth)
        )
        self.from_eighth, self.from_quarter = _Up(eighth, quarter), _Up(quarter, half)
        self.skip, self.from_half = nn.Conv2d(whole, _LAST_WIDTH, 1), _Up(half, _LAST_WIDTH)
        self.head = nn.Conv2d(_LAST_WIDTH, 3, 1)

    def forward(self, cues: Tensor) -> Tensor:
        device = cues.device.type
        kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        whole = relu(self.stem(cues.to(kind).sub_(NEUTRAL).mul_(1 / _LEVELS_PER_UNIT)))
        half = self.to_half(whole)
        quarter = self.to_quarter(half)
        quarter = self.from_eighth(self.to_eighth(quarter), quarter)
        half = self.from_quarter(quarter, half)
        below, middle, above = self.head(self.from_half(half, self.skip(whole))).float().contiguous().split(1, 1)
        middle = middle + _USUAL_REMOTENESS
        return torch.cat([middle - softplus(below), middle, middle + softplus(above)], 1)
