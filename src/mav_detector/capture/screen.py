"""Finds a screen in a small copy of a frame: its colour, its extent, and how it would look bare."""

from dataclasses import dataclass

import cv2
import numpy as np

from synfly_core import Array

_LEAST_SHARE = 0.15  # of the frame
_HUE_REACH = 17  # of 256 round the circle
_LARGE_SHARE = 0.06  # of the screen: a patch this large is the screen itself, whatever encloses it
_ROUND = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))


@dataclass(frozen=True)
class Screen:
    plate: Array  # RGB
    inside: Array  # the screen's extent, with whatever stands before it
    veiled: Array  # of the screen's colour, yet set off by a sharp outline: a spinning propeller, or just a gap


def find_screen(image: Array) -> Screen | None:
    smooth = cv2.GaussianBlur(image, (3, 3), 0.7)
    hue, saturation, value = cv2.split(cv2.cvtColor(smooth, cv2.COLOR_RGB2HSV_FULL))
    vivid = (saturation > 55) & (value > 30)
    counts = np.bincount(np.asarray(hue[vivid], np.uint8), minlength=256)
    peak = np.convolve(np.tile(counts, 3), np.hanning(21), "same")[256:512].argmax()
    coloured = vivid & (np.abs((hue - np.uint8(peak)).view(np.int8).astype(np.int16)) <= _HUE_REACH)
    if coloured.mean() < _LEAST_SHARE:
        return None
    coloured &= saturation > 0.55 * np.median(saturation[coloured][::7])
    inside = _extent(coloured)

    # Shadows and uneven light change gently, and belong to the screen. An object has an outline.
    light = np.log(cv2.cvtColor(smooth, cv2.COLOR_RGB2GRAY).astype(np.float32) + 10)
    step = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, _ROUND)
    calm = coloured & inside & (step < max(0.035, 4 * float(np.median(step[coloured][::7]))))
    count, patches, sizes, _ = cv2.connectedComponentsWithStats(calm.view(np.uint8), connectivity=4)
    bare = sizes[:, cv2.CC_STAT_AREA] > _LARGE_SHARE * inside.sum()
    bare[patches[rim(inside)]], bare[0] = True, False
    known = cv2.erode(bare[patches].view(np.uint8), _ROUND)
    if count < 2 or not known.any():
        return None
    # Slivers beside an object are its shadow's steep part.
    enclosed = cv2.morphologyEx((calm & ~bare[patches]).view(np.uint8), cv2.MORPH_OPEN, _ROUND)
    return Screen(_filled(smooth, known), inside, cv2.dilate(enclosed, _ROUND, iterations=3) > 0)


def rim(inside: Array) -> Array:
    """The outermost pixels of the screen's extent."""
    core = cv2.erode(inside.view(np.uint8), _ROUND, iterations=3, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return np.asarray(inside & (core == 0))


def _extent(coloured: Array) -> Array:
    """The hull of the large patches of the screen's colour, which an arm may have cut apart."""
    _, patches, sizes, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(coloured.view(np.uint8), cv2.MORPH_OPEN, _ROUND)
    )
    large = sizes[:, cv2.CC_STAT_AREA] > 0.1 * sizes[1:, cv2.CC_STAT_AREA].max(initial=0)
    large[0], hull = False, np.zeros(coloured.shape, np.uint8)
    in_large = large[np.asarray(patches, np.int32)]
    if outlines := cv2.findContours(in_large.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(outlines)), (1,))
    return hull.view(bool)


def _filled(image: Array, known: Array) -> Array:
    """The known pixels, and between them an average that reaches as far as it must."""
    levels: list[Array] = [cv2.merge([*cv2.split(image), np.ones_like(known)]).astype(np.float32) * known[..., None]]
    while min(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    guess = levels[-1].sum((0, 1), keepdims=True)
    guess = guess / guess[..., 3:]
    for level in reversed(levels):
        guess = level + (1 - level[..., 3:]) * cv2.resize(guess, level.shape[1::-1])
    return np.asarray(guess[..., :3].round(), np.uint8)
