"""The pictures that drones are pasted onto: kept as files, so that many processes can share them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from synfly_core import Array
from synfly_core.arrays import save_array
from synfly_core.thinning import Thinned
from synfly_io.dataset import BOX
from synfly_io.depth import shrunk
from synfly_io.footage import Footage
from synfly_io.pictures import resized
from synfly_io.still import Still

_MOST_PIXELS = 400_000_000  # of all sources together
_MOST_ZOOM = 2.5  # a background keeps up to this many times the detail that fills a frame
_DEFAULT_WIDTH_PX = 640


@dataclass(frozen=True)
class Background:
    file: Path
    focal_px: float | None  # with depth, in a file beside it

    def view(self, size: tuple[int, int], rng: np.random.Generator, whole: bool) -> tuple[Array, Array | None, float]:
        """A random part at a random zoom, perhaps mirrored: the picture, its depth, and the focal length."""
        image = _mapped(self.file)
        most = min(image.shape[1] / size[0], len(image) / size[1])
        step = most if whole else most * min(0.9 / most, 0.8) ** rng.random()
        width, height = (max(int(step * side), 1) for side in size)
        left, top = rng.integers(image.shape[1] - width + 1), rng.integers(len(image) - height + 1)
        window, mirrored = np.s_[top : top + height, left : left + width], rng.random() < 0.5
        picture = cv2.resize(image[window], size)
        depth_m = (
            cv2.resize(_mapped(_depth_file(self.file))[window], size, interpolation=cv2.INTER_NEAREST)
            if self.focal_px
            else None
        )
        if mirrored:
            picture, depth_m = cv2.flip(picture, 1), None if depth_m is None else depth_m[:, ::-1]
        return picture, depth_m, (self.focal_px or 0.0) / step


def store_backgrounds(
    sources: Sequence[Footage], size: tuple[int, int] | None, folder: Path, with_depth: bool
) -> tuple[list[list[Background]], tuple[int, int]]:
    """Each source's pictures, thinned if they are many; and `size`, or else the first picture's, up to 640 wide."""
    stored = []
    for number, footage in enumerate(sources):
        kept: Thinned[Background] | None = None
        for index, still in enumerate(footage):
            height, width, _ = still.image_rgb.shape
            size = size or (min(width, _DEFAULT_WIDTH_PX), max(round(height * min(_DEFAULT_WIDTH_PX / width, 1)), 2))
            scale = min(_MOST_ZOOM * max(size[0] / width, size[1] / height), 1.0)
            kept = kept or Thinned(max(int(_MOST_PIXELS / len(sources) / (scale**2 * width * height)), 16))
            focal_px = (
                footage.camera.for_image(still.image_rgb).fx * scale
                if with_depth and footage.camera and still.depth_m is not None
                else None
            )
            kept.offer(partial(_store, still, scale, Background(folder / f"{number}-{index}.npy", focal_px)))
        stored.append(kept.items if kept else [])
    assert size
    return stored, size


def _store(still: Still, scale: float, background: Background) -> Background:
    image = _without_drones(still)
    image = resized(image, *(max(round(scale * side), 2) for side in image.shape[1::-1]))
    save_array(background.file, image)
    if background.focal_px and still.depth_m is not None:
        save_array(_depth_file(background.file), shrunk(still.depth_m, *image.shape[1::-1]))
    return background


def _without_drones(still: Still) -> Array:
    """A labelled drone that stayed in a background would be taught as no drone. Its surroundings are mirrored in."""
    image = still.image_rgb.copy() if len(still.objects) else still.image_rgb
    for box in still.objects[:, BOX]:
        margin = 3 + 0.15 * (box[2] - box[0])
        left, top, right, bottom = (
            (box + margin * np.array([-1, -1, 1, 1])).clip(0, np.tile(image.shape[1::-1], 2)).astype(int)
        )
        width = right - left
        if width < 1 or bottom <= top or width == image.shape[1]:
            continue
        rows = image[top:bottom]
        sides = [
            np.pad(side, ((0, 0), (0, width), (0, 0)), "symmetric")[:, -width:]
            for side in (rows[:, :left], rows[:, right:][:, ::-1])
            if side.size
        ]
        from_left, from_right = (
            sides[0] if left else sides[0][:, ::-1],
            sides[-1][:, ::-1] if right < image.shape[1] else sides[0],
        )
        blend = np.linspace(-1, 2, width).clip(0, 1)[:, None]
        rows[:, left:right] = from_left * (1 - blend) + from_right * blend
    return image


def _depth_file(file: Path) -> Path:
    return file.with_suffix(".depth.npy")


@lru_cache(maxsize=512)
def _mapped(file: Path) -> Array:
    return np.asarray(np.load(file, mmap_mode="r"))
