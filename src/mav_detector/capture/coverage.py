"""Which viewing angles a set of cut-outs covers, and how to draw evenly from them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from mav_detector.capture.cutouts import Cutout
from synfly_core import Array

_AZIMUTHS, _ELEVATIONS = 24, 12
_CELL_PX, _LEFT_PX, _TOP_PX, _BOTTOM_PX = 30, 60, 34, 50


def _cell(cutout: Cutout) -> tuple[int, int] | None:
    if cutout.azimuth_deg is None or cutout.elevation_deg is None:
        return None
    row = min(int((90 - cutout.elevation_deg) / 180 * _ELEVATIONS), _ELEVATIONS - 1)
    return row, int((cutout.azimuth_deg + 180) / 360 * _AZIMUTHS) % _AZIMUTHS


def even_chances(cutouts: Sequence[Cutout]) -> Array:
    """Each class is as likely as another, and so is each direction that it was filmed from."""
    cells = [(cutout.name, _cell(cutout)) for cutout in cutouts]
    crowd, totals = Counter(cells), defaultdict[str, float](float)
    # Cells near the poles span less of the sphere.
    weights = [
        (np.sin(np.pi * (cell[0] + 0.5) / _ELEVATIONS) if cell else 1.0) / crowd[name, cell] for name, cell in cells
    ]
    for (name, _), weight in zip(cells, weights, strict=True):
        totals[name] += weight
    return np.array([weight / totals[name] / len(totals) for (name, _), weight in zip(cells, weights, strict=True)])


def heat_map(cutouts: Sequence[Cutout]) -> Array | None:
    """None if no cut-out has a pose."""
    counts = np.zeros((_ELEVATIONS, _AZIMUTHS))
    for cell in filter(None, map(_cell, cutouts)):
        counts[cell] += 1
    if not counts.any():
        return None
    colours = cv2.applyColorMap((255 * counts / counts.max()).astype(np.uint8), cv2.COLORMAP_VIRIDIS)[..., ::-1]
    cells = np.where(counts[..., None] > 0, colours, 225).astype(np.uint8).repeat(_CELL_PX, 0).repeat(_CELL_PX, 1)
    picture = cv2.copyMakeBorder(cells, _TOP_PX, _BOTTOM_PX, _LEFT_PX, 30, cv2.BORDER_CONSTANT, value=(255, 255, 255))

    def write(text: str, x: float, y: float) -> None:
        cv2.putText(picture, text, (round(x), round(y)), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (30, 30, 30), 1, cv2.LINE_AA)

    write(
        f"Cut-outs by the camera's elevation (rows) and azimuth. Yellow is {counts.max():.0f}, and grey is none.",
        _LEFT_PX,
        22,
    )
    for degrees in range(-90, 91, 30):
        write(f"{degrees:+d}", 18, _TOP_PX + (90 - degrees) / 180 * len(cells) + 5)
    for degrees, side in zip(range(-180, 181, 90), ("tail", "right", "nose", "left", "tail"), strict=True):
        x = _LEFT_PX + (degrees + 180) / 360 * cells.shape[1] - 16
        write(f"{degrees:+d}", x, _TOP_PX + len(cells) + 20)
        write(side, x, _TOP_PX + len(cells) + 40)
    return picture
