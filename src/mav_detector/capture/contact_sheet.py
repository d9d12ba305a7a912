"""One picture of a folder's cut-outs, with the doubtful ones first and framed in red."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mav_detector.capture.coverage import heat_map
from mav_detector.capture.cutouts import COVERAGE, SHEET, Cutout, write_index
from synfly_core import Array
from synfly_io.pictures import read_picture, resized, tiled, write_picture

_WIDTH_PX, _HEIGHT_PX, _CAPTION_PX = 200, 140, 18
_COLUMNS, _MOST_TILES = 8, 96


def finish_folder(folder: Path, cutouts: Sequence[Cutout]) -> None:
    """Write the index, the contact sheet and, where there are poses, their heat map."""
    write_index(folder, cutouts)
    doubtful = _spread([cutout for cutout in cutouts if cutout.doubt], _MOST_TILES // 2)
    tiles = [
        _tile(folder, cutout)
        for cutout in doubtful + _spread([c for c in cutouts if not c.doubt], _MOST_TILES - len(doubtful))
    ]
    write_picture(folder / SHEET, tiled([tiles[first : first + _COLUMNS] for first in range(0, len(tiles), _COLUMNS)]))
    if (picture := heat_map(cutouts)) is not None:
        write_picture(folder / COVERAGE, picture)


def _spread(cutouts: list[Cutout], most: int) -> list[Cutout]:
    return cutouts[:: max(-(-len(cutouts) // most), 1)]


def _tile(folder: Path, cutout: Cutout) -> Array:
    rgba = read_picture(folder / cutout.file, cv2.IMREAD_UNCHANGED)
    assert rgba is not None
    scale = min((_WIDTH_PX - 8) / rgba.shape[1], (_HEIGHT_PX - 8) / len(rgba))
    small = resized(
        cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), *(max(round(scale * side), 1) for side in rgba.shape[1::-1])
    )
    # Pink squares show both a hole and green that is left.
    squares = (np.indices((_HEIGHT_PX + _CAPTION_PX, _WIDTH_PX)) // 10).sum(0) % 2
    tile = np.array([(225, 205, 225), (190, 165, 190)], np.uint8)[squares]
    top, left = (_HEIGHT_PX - len(small)) // 2, (_WIDTH_PX - small.shape[1]) // 2
    window = tile[top : top + len(small), left : left + small.shape[1]]
    window[:] = (small[..., :3] + window * (1 - small[..., 3:] / 255)).clip(0, 255)
    tile[_HEIGHT_PX:] = colour = (200, 30, 30) if cutout.doubt else (40, 40, 40)
    caption = f"{Path(cutout.file).stem.partition('-')[2]} {cutout.doubt or cutout.name}"
    cv2.putText(tile, caption, (4, len(tile) - 5), cv2.FONT_HERSHEY_SIMPLEX, 0.42, (255, 255, 255), 1, cv2.LINE_AA)
    if cutout.doubt:
        cv2.rectangle(tile, (0, 0), (_WIDTH_PX - 1, len(tile) - 1), colour, 4)
    return np.asarray(tile)
