"""The collision networks. Each maps images (b, h, w, 4) and states (b, n, 5) to logits (b, n, 121)."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from genesis_perception.collision.card import MODEL_CAMERA, CollisionSettings
from genesis_perception.collision.warp import SEEN_ALPHA
from motion_primitives.grid import COUNT
from synfly_core import Array

_FEATURE_COLUMNS = MODEL_CAMERA.width // 2
_FAR_M = 10.0  # a field that reaches past this needs finer cells, and every sample of a primitive
_TAN_HALF_FOV = MODEL_CAMERA.width / 2 / MODEL_CAMERA.fx
_MIDDLE_RADIUS_M = 0.55


def normalised(image_rgba: Tensor) -> Tensor:
    """Channels first, each image to its own mean and contrast. Unseen pixels are 0, and channel 3 marks them."""
    image = image_rgba.permute(0, 3, 1, 2).float()
    alpha = image[:, 3:]
    seen = (alpha >= SEEN_ALPHA).float()
    share = seen.mean((2, 3), keepdim=True) + 1e-6
    colour = image[:, :3] * (seen / (alpha + 1e-3))
    colour = (colour - colour.mean((2, 3), keepdim=True) / share) * seen
    contrast = (colour.square().mean((1, 2, 3), keepdim=True) / share).sqrt() + 0.01
    return torch.cat([colour / contrast, 1 - seen], 1)


class PaperNetwork(nn.Module):
    """GeneSIS-RT's: two convolution and pooling layers, then dense layers that also take the state."""

    def __init__(self, filters: tuple[int, int] = (32, 64), second_kernel: int = 5) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv2d(3, filters[0], 5, padding=2),
            nn.MaxPool2d(2),
            nn.ReLU(),
            nn.Conv2d(*filters, second_kernel, padding=second_kernel // 2),
            nn.MaxPool2d(2),
            nn.ReLU(),
            nn.Flatten(),
        )
        # The first dense layer is split, so that many states share one image's work.
        self.from_image = nn.Linear(filters[1] * MODEL_CAMERA.width * MODEL_CAMERA.height // 16, 256)
        self.from_state = nn.Linear(4, 256, bias=False)
        hidden = [layer for _ in range(3) for layer in (nn.Linear(256, 256), nn.ReLU())]
        self.dense = nn.Sequential(nn.ReLU(), *hidden, nn.Linear(256, COUNT))

    def forward(self, image: Tensor, states: Tensor) -> Tensor:
        features = self.from_image(self.convolutions(normalised(image)[:, :3]))
        logits: Tensor = self.dense(features[:, None] + self.from_state(states[..., :4]))
        return logits.float()


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], **options: tuple[int, int]) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, bias=False, **options), nn.BatchNorm2d(outputs), nn.ReLU())  # type: ignore[arg-type]


class FieldNetwork(nn.Module):
    """Ours: the image gives a field of risk over bearing and range, and each primitive reads it along its path.

    A cell holds the logit that something lies within a safety radius of it, as a line in that radius. So the
    layers learn only to see, and the geometry of states, primitives and vehicle sizes is exact.
    """

    gains: Tensor
    times_s: Tensor
    by_target: Tensor

    def __init__(self, settings: CollisionSettings, width: int = 96) -> None:
        super().__init__()
        self.primitives = primitives = settings.primitives
        self.reach_m = float(
            primitives.position_gains[:, -1] @ (settings.trained_speed_mps, 0, primitives.max_acceleration_mps2)
        )
        far = self.reach_m > _FAR_M
        self.ranges, self.columns = (48, 2 * _FEATURE_COLUMNS) if far else (32, _FEATURE_COLUMNS)
        # The rows shrink to one, and the columns stay, so that each keeps its bearing.
        self.rows = nn.Sequential(
            _layer(4, 32, (4, 4), stride=(2, 2), padding=(1, 1)),
            _layer(32, 32, (3, 3), stride=(2, 1), padding=(1, 1)),
            _layer(32, 64, (3, 3), stride=(2, 1), padding=(1, 1)),
            _layer(64, 64, (3, 3), stride=(2, 1), padding=(1, 1)),
            _layer(64, width, (MODEL_CAMERA.height // 16, 1)),
        )
        self.bearings = nn.Parameter(torch.zeros(1, width, 1, _FEATURE_COLUMNS))
        self.whole_view = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(width, width, 1))
        self.across = nn.ModuleList(
            _layer(width, width, (1, 3), padding=(0, step), dilation=(1, step)) for step in (1, 2, 4, 8, 1)
        )
        self.to_field = nn.Conv2d(width, 2 * self.ranges * self.columns // _FEATURE_COLUMNS, 1)
        # At the paper's speeds, neighbouring samples' discs overlap so widely that every second one tells the same.
        kept = np.arange(len(primitives.times_s))[:: -1 if far else -2][::-1]
        gains = torch.tensor(primitives.position_gains[:, kept], dtype=torch.float32)
        self.register_buffer("gains", gains[:2].clone(), persistent=False)
        self.register_buffer("times_s", gains[0].clone(), persistent=False)
        by_target = torch.tensor(primitives.axis_mps2, dtype=torch.float32)[:, None] * gains[2]
        self.register_buffer("by_target", by_target, persistent=False)

    def cells_m(self) -> Array:
        """The field's cell centres (ranges * columns, 2) in the level frame."""
        bearings = np.arctan(_TAN_HALF_FOV * (1 - (2 * np.arange(self.columns) + 1) / self.columns))
        ranges = np.linspace(0, self.reach_m, self.ranges)[:, None, None]
        return np.asarray(ranges * np.stack([np.cos(bearings), np.sin(bearings)], -1)).reshape(-1, 2)

    def field(self, image: Tensor) -> Tensor:
        """(b, 2, ranges, columns): the logit at the middle radius, and its rise with a metre more."""
        features = self.rows(normalised(image)) + self.bearings
        for index, layer in enumerate(self.across):
            features = features + layer(features)
            if index == 1:
                features = features + self.whole_view(features)
        cells = self.to_field(features).float().reshape(len(image), 2, self.ranges, -1, _FEATURE_COLUMNS)
        level, rise = cells.transpose(3, 4).flatten(3).unbind(1)
        return torch.stack([level, 8 * functional.softplus(rise)], 1)

    @staticmethod
    def logits_at(field: Tensor, radius_m: Tensor) -> Tensor:
        return field[:, 0] + field[:, 1] * (radius_m - _MIDDLE_RADIUS_M)

    def read(self, field: Tensor, states: Tensor) -> Tensor:
        with torch.autocast(field.device.type, enabled=False):
            x = ((states[..., 0:3:2] @ self.gains)[..., None, :] + self.by_target)[..., :, None, :]
            y = ((states[..., 1:4:2] @ self.gains)[..., None, :] + self.by_target)[..., None, :, :]
        speed = states[..., :2].square().sum(-1, keepdim=True).sqrt()
        growth = self.primitives.radius_growth_mps + self.primitives.radius_growth_per_speed * speed
        radius = (self.primitives.radius_m + states[..., 4:] + growth * self.times_s)[..., None, None, :]
        # A sample outside the view reads the nearest point on its edge, with what is left of its radius there.
        half_fov = math.atan(_TAN_HALF_FOV)
        aside = (y.abs() * math.cos(half_fov) - x * math.sin(half_fov)).relu().square()
        distance = (x.square() + y.square() - aside).relu().sqrt()
        radius = (radius.square() - aside).relu().sqrt()
        column = y / (-_TAN_HALF_FOV * x.clamp(min=1e-3))
        row = distance * (2 * (self.ranges - 1) / self.ranges / self.reach_m) + (1 / self.ranges - 1)
        grid = torch.stack([column.flatten(2), row.flatten(2)], -1)
        samples = functional.grid_sample(field, grid, padding_mode="border", align_corners=False)
        logits = self.logits_at(samples, radius.flatten(2))
        return torch.unflatten(logits, 2, (COUNT, -1)).amax(-1)

    def forward(self, image: Tensor, states: Tensor) -> Tensor:
        return self.read(self.field(image), states)


class Calibrated(nn.Module):
    """A network as it is shipped: its logits scaled and shifted into probabilities."""

    def __init__(self, network: nn.Module, scale: float, shift: float) -> None:
        super().__init__()
        self.network, self.scale, self.shift = network, scale, shift

    def forward(self, image: Tensor, states: Tensor) -> Tensor:
        return torch.sigmoid(self.scale * self.network(image, states) + self.shift)
