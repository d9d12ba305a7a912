"""The translator's networks: CycleGAN's own, and light ones for a CPU. Images are (b, 3, h, w), from -1 to 1."""

import torch
from torch import Tensor, nn
from torch.nn import functional

STYLE_SIZE = 6


def style_of(image: Tensor) -> Tensor:
    """The mean colours of the upper and the lower half, which tell dusk from noon."""
    return functional.adaptive_avg_pool2d(image, (2, 1)).flatten(1)


def _with_rows(image: Tensor) -> Tensor:
    """Adds a channel that tells the height in the picture: without it, floors and ceilings swap looks."""
    rows = torch.linspace(-1, 1, image.shape[2], device=image.device, dtype=image.dtype)[:, None]
    return torch.cat([image, rows.expand_as(image[:, :1])], 1).contiguous(memory_format=torch.channels_last)


def _normalised(layer: nn.Module, width: int) -> list[nn.Module]:
    return [layer, nn.InstanceNorm2d(width), nn.ReLU()]


def _mirrored(inputs: int, outputs: int, kernel: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, padding_mode="reflect")


def _as_in_the_paper(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and layer.bias is not None:
            nn.init.normal_(layer.weight, 0.0, 0.02)
            nn.init.zeros_(layer.bias)


class PaperGenerator(nn.Module):
    """CycleGAN's with six residual blocks. It takes no noise and no style."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.Sequential(
            *_normalised(_mirrored(3, 64, 7), 64),
            *_normalised(nn.Conv2d(64, 128, 3, 2, 1), 128),
            *_normalised(nn.Conv2d(128, 256, 3, 2, 1), 256),
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(*_normalised(_mirrored(256, 256, 3), 256), _mirrored(256, 256, 3), nn.InstanceNorm2d(256))
            for _ in range(6)
        )
        self.up = nn.Sequential(
            *_normalised(nn.ConvTranspose2d(256, 128, 3, 2, 1, 1), 128),
            *_normalised(nn.ConvTranspose2d(128, 64, 3, 2, 1, 1), 64),
            _mirrored(64, 3, 7),
            nn.Tanh(),
        )
        _as_in_the_paper(self)

    def forward(self, image: Tensor, noise: Tensor, style: Tensor) -> Tensor:
        features = self.down(image)
        for block in self.blocks:
            features = features + block(features)
        converted: Tensor = self.up(features)
        return converted


class PaperJudge(nn.Module):
    """CycleGAN's discriminator of 70-pixel patches."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(3, 64, 4, 2, 1), nn.LeakyReLU(0.2)]
        for width, stride in ((128, 2), (256, 2), (512, 1)):
            layers += [nn.Conv2d(width // 2, width, 4, stride, 1), nn.InstanceNorm2d(width), nn.LeakyReLU(0.2)]
        self.layers = nn.Sequential(*layers, nn.Conv2d(512, 1, 4, 1, 1))
        _as_in_the_paper(self)

    def forward(self, image: Tensor) -> list[Tensor]:
        return [self.layers(image)]


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, dilation * ((kernel - 1) // 2), dilation)
    nn.init.kaiming_normal_(layer.weight, 0.2)
    return nn.Sequential(layer, nn.LeakyReLU(0.2, inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2)


class LightGenerator(nn.Module):
    """Most of the work is at an eighth of the image's size, and the skips keep outlines in place.

    It has no instance norm, which would make a wall's colour depend on whatever else is in view.
    """

    def __init__(self) -> None:
        super().__init__()
        self.to_half, self.to_quarter, self.to_eighth = _layer(3, 16, 4, 2), _layer(16, 32, 3, 2), _layer(33, 64, 3, 2)
        self.wide = nn.ModuleList(_layer(64, 64, dilation=step) for step in (1, 3))
        self.by_style = nn.Linear(STYLE_SIZE, 64 + 16)
        self.coarse_noise, self.fine_noise = nn.Conv2d(2, 32, 2, 2), nn.Conv2d(2, 16, 1)
        self.from_eighth, self.at_quarter = nn.Conv2d(64, 32, 1), _layer(32, 32)
        self.from_quarter, self.at_half = nn.Conv2d(32, 16, 1), _layer(16, 16)
        self.to_image, self.straight = nn.Conv2d(16, 3 + 12, 3, padding=1), nn.Conv2d(3, 3, 1)

    def forward(self, image: Tensor, noise: Tensor, style: Tensor) -> Tensor:
        deep, shallow = self.by_style(style)[..., None, None].split([64, 16], 1)
        half = self.to_half(image)
        quarter = self.to_quarter(half)
        eighth = self.to_eighth(_with_rows(quarter)) + deep
        for layer in self.wide:
            eighth = eighth + 0.5 * layer(eighth)
        quarter = self.at_quarter(_doubled(self.from_eighth(eighth)) + quarter * (1 + 0.5 * self.coarse_noise(noise)))
        half = self.at_half(
            (half + _doubled(self.from_quarter(quarter))) * (1 + 0.3 * self.fine_noise(noise) + shallow)
        )
        # Colour and detail are apart, or the four pixels of a cell would each learn their own colour: a chequerboard.
        colour, detail = self.to_image(half).float().split([3, 12], 1)
        smooth = functional.interpolate(colour, scale_factor=2, mode="bilinear")
        converted: Tensor = smooth + 0.15 * functional.pixel_shuffle(detail, 2) + self.straight(image)
        return converted


class LightJudge(nn.Module):
    """Gives a verdict on each patch, at three scales."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _layer(3, 16, 4, 2)
        self.stages = nn.ModuleList(_layer(inputs, outputs, 3, 2) for inputs, outputs in ((16, 32), (33, 64), (65, 64)))
        self.verdicts = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in (32, 64, 64))

    def forward(self, image: Tensor) -> list[Tensor]:
        features, verdicts = self.stem(image), list[Tensor]()
        for stage, verdict in zip(self.stages, self.verdicts, strict=True):
            features = stage(_with_rows(features) if verdicts else features)
            verdicts.append(verdict(features))
        return verdicts
