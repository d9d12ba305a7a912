"""Cuts what stands before a screen out of a frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from mav_detector.capture.screen import Screen, find_screen, rim
from synfly_core import Array
from synfly_io.pictures import resized

_ANALYSIS_PX = 480
_SPILL, _NOISE = 0.2, 0.06  # a pixel with up to this share of the screen's colour is solid; with all but this, clear
_HUE_SLACK = 0.12
_DARKEST_SHADOW = 0.3
_THIN_SHARE = 0.02  # of the frame's side: what is darker than the screen and thinner than this is no shadow
_PART_SHARE = 0.08  # of the largest object, for another to count
_MARGIN_PX = 2


@dataclass(frozen=True)
class Keyed:
    rgba: Array
    corner_px: tuple[int, int]  # of the cut-out in the frame
    doubt: str = ""


def key(image_rgb: Array) -> Keyed | str:
    """Text says why there is no cut-out."""
    height, width = image_rgb.shape[:2]
    shrink = -(-max(width, height) // _ANALYSIS_PX)
    if min(width, height) < 8 * shrink:
        return "too small"
    small = resized(image_rgb[: height - height % shrink, : width - width % shrink], width // shrink, height // shrink)
    if not (screen := find_screen(small)):
        return "no screen"
    thin_px = max(round(_THIN_SHARE * max(width, height)), 5)
    rough = _matte(small, screen.plate, screen.inside, screen.veiled, thin_px // shrink)[..., 3]
    kept, doubt = _objects(rough, screen)
    if not kept.any():
        return "nothing on the screen"

    x, y, columns, rows = cv2.boundingRect(kept.view(np.uint8))
    window = np.s_[max(y - 2, 0) : y + rows + 2, max(x - 2, 0) : x + columns + 2]
    left, top = shrink * window[1].start, shrink * window[0].start
    plate = cv2.resize(screen.plate[window], None, fx=shrink, fy=shrink)
    kept, veiled = (
        cv2.resize(mask[window].view(np.uint8), plate.shape[1::-1], interpolation=cv2.INTER_NEAREST).view(bool)
        for mask in (kept, screen.veiled)
    )
    rgba = _matte(image_rgb[top : top + len(plate), left : left + plate.shape[1]], plate, kept, veiled, thin_px)
    alpha = cv2.extractChannel(rgba, 3)
    if not alpha.any():
        return "nothing on the screen"
    if cv2.countNonZero((alpha > 230).view(np.uint8)) < 0.1 * cv2.countNonZero((alpha > 50).view(np.uint8)):
        doubt = doubt or "mostly see-through"
    x, y, columns, rows = cv2.boundingRect(alpha)
    x, y = max(x - _MARGIN_PX, 0), max(y - _MARGIN_PX, 0)
    return Keyed(rgba[y : y + rows + 2 * _MARGIN_PX, x : x + columns + 2 * _MARGIN_PX], (left + x, top + y), doubt)


def _objects(alpha: Array, screen: Screen) -> tuple[Array, str]:
    """Where the objects are, and a doubt. What reaches in from the screen's edge is one only if nothing else is."""
    count, labels = cv2.connectedComponents(cv2.dilate((alpha > 25).view(np.uint8), None))  # type: ignore[call-overload]
    patches = np.asarray(labels, np.int32)
    solid = np.bincount(patches[alpha > 160], minlength=count)
    solid[0], at_edge = 0, np.isin(np.arange(count), patches[rim(screen.inside) & (alpha > 100)])
    deep = cv2.distanceTransform(np.pad(screen.inside, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    # Clutter at the edge can be large, but does not come near the middle.
    worth = np.bincount(patches[alpha > 160], (deep[alpha > 160] / deep.max()) ** 2, count) * (solid > 3)
    chosen = ~at_edge & (worth > _PART_SHARE * worth.max())
    main = int(worth.argmax())
    chosen[main] |= worth[main] > 0 and (not chosen.any() or worth[main] > 4 * worth[chosen].max())
    kept = cv2.dilate(chosen[patches].view(np.uint8), None).view(bool) & screen.inside  # type: ignore[call-overload]
    return kept, "touches the edge" if chosen[main] and at_edge[main] else ""


def _matte(image: Array, plate: Array, wanted: Array, veiled: Array, thin_px: int) -> Array:
    lit = cv2.divide(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.cvtColor(plate, cv2.COLOR_RGB2GRAY), scale=255)
    closed = cv2.morphologyEx(lit, cv2.MORPH_CLOSE, np.ones((thin_px | 1,) * 2, np.uint8))
    return np.asarray(_unmixed(np.ascontiguousarray(image), plate, cv2.dilate(closed, None), wanted, veiled))  # type: ignore[call-overload]


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def _unmixed(image: Array, plate: Array, shade: Array, wanted: Array, veiled: Array) -> Array:
    """A pixel is as clear as its colour, less its grey, is the screen's. The screen's share is then taken out of it."""
    rgba = np.zeros((*wanted.shape, 4), np.uint8)
    for y in range(wanted.shape[0]):
        for x in range(wanted.shape[1]):
            if not wanted[y, x]:
                continue
            light = 1.0 if veiled[y, x] else max(shade[y, x] / 255, _DARKEST_SHADOW)
            r, g, b = float(image[y, x, 0]), float(image[y, x, 1]), float(image[y, x, 2])
            back_r, back_g, back_b = light * plate[y, x, 0], light * plate[y, x, 1], light * plate[y, x, 2]
            u, v = r - b, (2 * g - r - b) * 0.57735
            back_u, back_v = back_r - back_b, (2 * back_g - back_r - back_b) * 0.57735
            strength = back_u * back_u + back_v * back_v + 1
            along, across = (u * back_u + v * back_v) / strength, abs(u * back_v - v * back_u) / strength
            clear = along - 1.5 * max(across - _HUE_SLACK * max(along, 1.0), 0.0)
            alpha = min((1 - _NOISE - clear) / (1 - _NOISE - _SPILL), 1.0)
            if alpha < 0.03:
                continue
            # A faint pixel says little of its own colour, and leans to grey.
            behind, scale = (
                (1 - alpha) * min(max(along, 0.0) / max(1 - alpha, 1e-3), 1.0),
                1 / (alpha + 0.05 * (1 - alpha)),
            )
            r, g, b = (
                (r - behind * back_r + 3 * (1 - alpha)) * scale,
                (g - behind * back_g + 3 * (1 - alpha)) * scale,
                (b - behind * back_b + 3 * (1 - alpha)) * scale,
            )
            if back_g >= max(back_r, back_b):  # spill: the screen's channel may not lead
                g = min(g, max(r, b))
            elif back_b >= back_r:
                b = min(b, max(r, g))
            else:
                r = min(r, max(g, b))
            rgba[y, x, 0], rgba[y, x, 1], rgba[y, x, 2] = min(max(r, 0), 255), min(max(g, 0), 255), min(max(b, 0), 255)
            rgba[y, x, 3] = 255 * alpha + 0.5
    return rgba
