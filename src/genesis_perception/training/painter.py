"""Paints each surface of a simulated frame with a swatch: real pixels of its class, spread to fill a picture."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from genesis_perception.translation.translator import SWATCHES
from synfly_core import Array, Camera

_CELL_PX = 8
_LEAST_PX = 6  # of a class in a frame, to cut a swatch from
_SURE_SHARE = 0.6  # of the pixels taken for a class, the surest are used
_PATCHES = 24
_LUCK = 0.35  # how much chance weighs in the choice of a swatch, beside overlap and exposure, which weigh about 1


class Painter(nn.Module):
    """A surface gets a swatch that lay about where it does, so perspective and light fit. No outline can move."""

    swatches: Tensor
    places: Tensor  # where each swatch lay in its frame
    exposures: Tensor  # the logarithm of that frame's brightness

    def __init__(self, camera: Camera, classes: int) -> None:
        super().__init__()
        count, pixels = classes * SWATCHES, camera.height * camera.width
        self.register_buffer("swatches", torch.zeros(count * pixels, 3, dtype=torch.uint8))
        self.register_buffer("places", torch.zeros(classes, SWATCHES, pixels // _CELL_PX**2))
        self.register_buffer("exposures", torch.zeros(classes, SWATCHES))

    def forward(self, image: Tensor, parts: Tensor, part_classes: Tensor, dice: Tensor, noise: Tensor) -> Tensor:
        """(b, h, w, 3), from 0 to 1."""
        count, height, width = parts.shape
        coarse = parts[:, _CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX].flatten(1)
        covered = (coarse[:, None] == torch.arange(part_classes.shape[1], device=parts.device)[:, None]).float()
        overlap = (self.places[part_classes] @ covered[..., None])[..., 0] / (covered.sum(-1, keepdim=True) + 1e-3)
        exposure = self.exposures.flatten()[(dice[:, :1, :1] * (self.exposures.numel() - 1)).long()]
        fit = overlap - (self.exposures[part_classes] - exposure).abs() - _LUCK * (dice + 1e-6).log()
        chosen, owner = part_classes * SWATCHES + fit.argmax(-1), parts.flatten(1)
        pixels = chosen.gather(1, owner) * (height * width) + torch.arange(height * width, device=parts.device)
        # The simulator's shading, about each part's own mean, keeps the faces of a box apart.
        light, empty = image.float().mean(-1).flatten(1) + 1, torch.zeros_like(dice[..., 0])
        mean = empty.scatter_add(1, owner, light) / (empty.scatter_add(1, owner, torch.ones_like(light)) + 1e-3)
        painted = self.swatches[pixels].float() * (light / mean.gather(1, owner) / 255)[..., None]
        return _softened(painted.reshape(count, height, width, 3))

    def cut(self, images: Array, probabilities: Array, rng: np.random.Generator) -> None:
        """Take new swatches from real images (n, h, w, 3), by the classes that they are believed to show."""
        answer, sureness = probabilities.argmax(1), probabilities.max(1)
        exposures, swatches, places, lights = np.log(images.mean((1, 2, 3)) + 8), [], [], []
        for class_id in range(len(self.places)):
            masks = answer == class_id
            masks &= sureness >= (np.quantile(sureness[masks], 1 - _SURE_SHARE) if masks.any() else 0)
            areas = masks.sum((1, 2))
            weights = np.sqrt(areas) * (areas >= _LEAST_PX)
            donors = (
                rng.choice(len(images), SWATCHES, bool(np.count_nonzero(weights) < SWATCHES), weights / weights.sum())
                if weights.any()
                else rng.integers(len(images), size=SWATCHES)
            )
            for donor in donors:
                mask = masks[donor]
                if not weights.any():  # never recognised: plain colours of the place will do
                    mask = np.arange(mask.size).reshape(mask.shape) == rng.integers(mask.size)
                swatches.append(_spread(images[donor], mask, rng))
                places.append(
                    cv2.resize(
                        mask.astype(np.float32), None, fx=1 / _CELL_PX, fy=1 / _CELL_PX, interpolation=cv2.INTER_AREA
                    )
                )
                lights.append(exposures[donor])
        for buffer, values in ((self.swatches, swatches), (self.places, places), (self.exposures, lights)):
            buffer.copy_(torch.from_numpy(np.array(values)).view_as(buffer))


def _softened(image: Tensor) -> Tensor:
    """No lens draws an outline as hard as a mask's."""
    taps = torch.tensor([0.1, 0.8, 0.1], device=image.device)
    padded = functional.pad(image.permute(0, 3, 1, 2), (1, 1, 1, 1), "replicate")
    return functional.conv2d(padded, (taps[:, None] * taps).expand(3, 1, 3, 3), groups=3).permute(0, 2, 3, 1)


def _spread(image: Array, mask: Array, rng: np.random.Generator) -> Array:
    """The masked pixels where they are, their mirror image around them, and shifted copies farther out."""
    _, numbered = cv2.distanceTransformWithLabels(
        (~mask).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    (rows, columns), (height, width) = np.nonzero(mask), mask.shape
    here_y, here_x = np.indices(mask.shape)
    nearest = np.asarray(numbered, np.intp) - 1
    near_y, near_x = rows[nearest], columns[nearest]
    mirror_y, mirror_x = (2 * near_y - here_y).clip(0, height - 1), (2 * near_x - here_x).clip(0, width - 1)
    mirrored = mask[mirror_y, mirror_x]
    source = np.where(mirrored, mirror_y * width + mirror_x, near_y * width + near_x)
    open_y, open_x = np.nonzero(~mirrored)
    for _ in range(_PATCHES):
        if len(open_y):
            hole, seed = rng.integers(len(open_y)), rng.integers(len(rows))
            from_y, from_x = (
                (open_y + rows[seed] - open_y[hole]).clip(0, height - 1),
                (open_x + columns[seed] - open_x[hole]).clip(0, width - 1),
            )
            found = mask[from_y, from_x]
            source[open_y[found], open_x[found]] = (from_y * width + from_x)[found]
            open_y, open_x = open_y[~found], open_x[~found]
    return np.asarray(image.reshape(-1, 3)[source])
