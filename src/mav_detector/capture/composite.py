"""Makes one labelled picture of drones from cut-outs and a background."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mav_detector.boxes import intersections
from mav_detector.capture.backgrounds import Background
from mav_detector.capture.clutter import draw_lines, draw_specks, scrap, with_sky
from mav_detector.capture.coverage import even_chances
from mav_detector.capture.cutouts import DISTRACTOR, Cutout
from mav_detector.capture.lighting import captured, in_the_scene, under_a_lamp
from mav_detector.capture.pasting import blend, posed, sprite
from synfly_core import Array, InputError
from synfly_core.frames import IDENTITY
from synfly_io import Frame
from synfly_io.dataset import BACKGROUND, BOX, IGNORED, as_objects

MASK_ALPHA = 0.2  # a pixel that a drone covers this much is the drone's, in its mask and its box
PAPER_SCALES = 0.1, 0.3
_SMALLEST_PX = 8
_EMPTY_SHARE = 0.15
_LEAST_CONTRAST = 12.0  # grey levels between a drone and what it hides: a label on less would teach guessing
_LOST_IN_CLUTTER_PX = 24  # a smaller drone must stand out more than its background varies
_SPECK_PX, _SKY_SPECK_PX = 14, 5
_FLIERS = ("bird", "aeroplane")  # a chair in the sky, a few pixels across, would only pass for a drone
_TRIES = 6

Rng = np.random.Generator


@dataclass(frozen=True)
class Recipe:
    size: tuple[int, int]
    paper: bool = False
    sizes_px: tuple[float, float] | None = None  # of a drone's longer side
    drone_width_m: float | None = None  # takes sizes from the backgrounds' depth
    even_angles: bool = True
    one_class: str | None = None
    sky_share: float = 0.0  # of the frames, which get a drawn sky and mostly far drones

    @property
    def span_px(self) -> tuple[float, float]:
        low, high = (scale * self.size[0] for scale in PAPER_SCALES)
        return self.sizes_px or (low if self.paper else min(_SMALLEST_PX, high), high)


class Compositor:
    def __init__(
        self, cutouts: Sequence[Cutout], backgrounds: list[list[Background]], recipe: Recipe, scratch: Path
    ) -> None:
        self._scratch = scratch
        self._drones = [cutout for cutout in cutouts if cutout.name != DISTRACTOR]
        self._distractors = [cutout for cutout in cutouts if cutout.name == DISTRACTOR]
        self._fliers = [cutout for cutout in self._distractors if cutout.source in _FLIERS]
        names = [recipe.one_class] if recipe.one_class else sorted({cutout.name for cutout in self._drones})
        if not self._drones or len(names) >= IGNORED or BACKGROUND in names:
            raise InputError(f"cut-outs of 1 to {IGNORED - 1} classes are needed, and none may be named '{BACKGROUND}'")
        self.classes, self._backgrounds, self._recipe = [BACKGROUND, *names], backgrounds, recipe
        chances = (
            even_chances(self._drones) if recipe.even_angles else np.full(len(self._drones), 1 / len(self._drones))
        )
        self._cumulative = chances.cumsum()

    def frame(self, rng: Rng, scene: int) -> Frame:
        """Drones never overlap, so each one's mask is its class within its box."""
        paper, (width, height) = self._recipe.paper, self._recipe.size
        picture, depth_m, focal_px = self._background(rng)
        if sky := rng.random() < self._recipe.sky_share:
            picture = with_sky(picture, rng)
        if not paper:
            self._clutter(picture, sky, rng)
        classes, objects = np.zeros((height, width), np.uint8), as_objects()
        for _ in range(self._count(sky, rng)):
            size_px = self._size_px(sky, rng)
            for _ in range(_TRIES):
                if (row := self._drone(picture, classes, objects, size_px, depth_m, focal_px, rng)) is not None:
                    objects = np.vstack([objects, row])
                    break
        blank = np.broadcast_to(np.float32(0), (1, 1))
        return Frame(picture if paper else captured(picture, rng), blank, classes, IDENTITY, scene, objects)

    def _background(self, rng: Rng) -> tuple[Array, Array | None, float]:
        source = self._backgrounds[rng.integers(len(self._backgrounds))]
        picture, depth_m, focal_px = source[rng.integers(len(source))].view(
            self._recipe.size, rng, whole=self._recipe.paper
        )
        if (
            not self._recipe.paper and depth_m is None and rng.random() < 0.25
        ):  # few backgrounds would be learnt by heart
            picture = np.ascontiguousarray(picture[::-1, :, rng.permutation(3)])
        return picture, depth_m, focal_px

    def _count(self, sky: bool, rng: Rng) -> int:
        """These are the odds that a detector learns: a shape in a sky is a drone far oftener than one in clutter."""
        if self._recipe.paper:
            return int(rng.integers(1, 4))
        if rng.random() < _EMPTY_SHARE:
            return 0
        return int(rng.integers(4, 13) if sky else rng.integers(0, 3) if self._recipe.sky_share else rng.integers(1, 5))

    def _size_px(self, sky: bool, rng: Rng) -> float:
        """With skies, the smallest drones are only there: before anything else, a speck is seldom one."""
        low, high = self._recipe.span_px
        if self._recipe.paper:
            return rng.uniform(low, high)
        low = min(2 * low, high) if self._recipe.sky_share and not sky else low
        return float(low * (high / low) ** rng.random() ** (2 if sky else 1))

    def _sprite(self, cutout: Cutout) -> Array:
        return sprite(cutout.file, round(1.5 * self._recipe.span_px[1]), self._scratch)

    def _clutter(self, picture: Array, sky: bool, rng: Rng) -> None:
        for _ in range(rng.poisson(1.2)):
            draw_lines(picture, rng)
        if rng.random() < 0.5:
            draw_specks(picture, _SKY_SPECK_PX if sky else _SPECK_PX, rng)
        choices = self._fliers if sky and self._fliers else self._distractors
        for _ in range(rng.poisson(2.5)):
            filmed = choices and rng.random() < (0.95 if sky else 0.65)
            rgba = self._sprite(choices[rng.integers(len(choices))]) if filmed else scrap(picture, rng)
            size_px = self._size_px(sky, rng) * rng.uniform(0.5, 1.4)
            window, patch, _ = _placed(picture, posed(rgba, size_px, rng.normal(0, 20), rng), rng)
            blend(window, self._lit(patch, window, size_px, rng), self._method(rng), rng)

    def _drone(
        self,
        picture: Array,
        classes: Array,
        objects: Array,
        size_px: float,
        depth_m: Array | None,
        focal_px: float,
        rng: Rng,
    ) -> Array | None:
        cutout = self._drones[min(int(np.searchsorted(self._cumulative, rng.random())), len(self._drones) - 1)]
        roll_deg = rng.normal(0, 8 if rng.random() < 0.8 else 25)
        window, patch, (left, top) = _placed(picture, posed(self._sprite(cutout), size_px, roll_deg, rng), rng)
        mask, place = patch[..., 3] > MASK_ALPHA, np.s_[top : top + len(patch), left : left + patch.shape[1]]
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        reach = np.array([[left, top, left + patch.shape[1], top + len(patch)]])
        if min(width, height) < 2 or intersections(reach, objects[:, BOX]).any():
            return None
        if (
            self._recipe.drone_width_m
        ):  # the size is that of a drone at some distance, which must be before all it hides
            behind_m = np.zeros(0) if depth_m is None else depth_m[place][mask & (depth_m[place] > 0)]
            if not len(behind_m) or behind_m.min() < focal_px * self._recipe.drone_width_m / size_px:
                return None
        before = window.copy()
        blend(window, self._lit(patch, window, size_px, rng), self._method(rng), rng)
        contrast = max(cv2.mean(cv2.absdiff(window, before), mask.view(np.uint8)))
        needed = max(_LEAST_CONTRAST, float(cv2.meanStdDev(before)[1].max()) * (_LOST_IN_CLUTTER_PX / size_px) ** 2)
        if not self._recipe.paper and contrast < needed:
            window[:] = before
            return None
        classes[place][mask] = class_id = self.classes.index(self._recipe.one_class or cutout.name)
        pose = [np.nan if angle is None else angle for angle in (cutout.azimuth_deg, cutout.elevation_deg, roll_deg)]
        return as_objects([left + x, top + y, left + x + width, top + y + height, class_id, *pose])

    def _method(self, rng: Rng) -> str:
        # Mixed, so that no one kind of seam gives a drone away.
        return str(
            rng.choice(["alpha", "gaussian", "poisson"], p=[0, 0.5, 0.5] if self._recipe.paper else [0.55, 0.37, 0.08])
        )

    def _lit(self, patch: Array, window: Array, size_px: float, rng: Rng) -> Array:
        nearness = size_px / float(np.mean(self._recipe.span_px))
        return (
            under_a_lamp(patch, nearness) if self._recipe.paper else in_the_scene(patch, window, size_px, nearness, rng)
        )


def _placed(picture: Array, patch: Array, rng: Rng) -> tuple[Array, Array, tuple[int, int]]:
    """The part of the picture and the part of the patch that meet, and their corner. A quarter may stick out."""
    (height, width), (rows, columns) = picture.shape[:2], patch.shape[:2]
    top, left = (
        int(rng.uniform(*sorted((-size / 4, whole - 0.75 * size))))
        for size, whole in ((rows, height), (columns, width))
    )
    y, x = max(top, 0), max(left, 0)
    window = picture[y : top + rows, x : left + columns]
    return window, np.ascontiguousarray(patch[y - top :, x - left :][: len(window), : window.shape[1]]), (x, y)
