"""What the range network is shown of a frame: its look, where it points, and what its parallax measures.

Flight and training both build these here. They are uint8 (CHANNELS, rows, columns), at half the frame's size.
"""

import math

import cv2
import numpy as np

from genesis_perception.collision.ranging.keyframes import LONG_PX, SHORT_PX, Keyframe, Keyframes
from genesis_perception.collision.ranging.lens import Lens
from genesis_perception.collision.ranging.pair import Pair, corners_of, paired
from genesis_perception.collision.ranging.picture import FAR_NEARNESS
from genesis_perception.collision.ranging.sweep import LONG_PLANES, NEUTRAL, SHORT_PLANES, best_planes, sweep
from synfly_core import Array
from synfly_core.frames import CAMERA_FROM_OPTICAL

_GREY, _CHROMA = slice(0, 4), slice(4, 6)  # the grey of a cell's four pixels, row by row
ELEVATION, _FOCAL, _DOUBT = 6, 7, 8
_LEVERAGE, _LEVEL = (9, 10), (11, 12)  # of the short and the long baseline
_BEST, _CLOSING, _BEST_COST = (13, 14), (15, 16), 17
_TRACK, _TRACK_SURENESS, _TRACK_MISFIT = 18, 19, 20
_COSTS = slice(21, 21 + len(SHORT_PLANES)), slice(21 + len(SHORT_PLANES), 21 + len(SHORT_PLANES) + len(LONG_PLANES))
CHANNELS = _COSTS[1].stop
MIRRORED_CHANNELS = [1, 0, 3, 2]  # the first four, in a mirrored frame; the rest stay as they are
LEVELS_PER_SINE = 160.0  # of the elevation
_USUAL_NEARNESS = 0.15


class Cues:
    """One camera's frames, in order of time and in one world."""

    def __init__(self, lens: Lens) -> None:
        self._lens, self._keyframes = lens, Keyframes(lens.frames)

    def of(self, time_s: float, picture_rgb: Array, world_from_camera: Array) -> tuple[Array, float]:
        """The cues, and the longest baseline behind them in pixels. The frame is remembered, for those that follow.

        `picture_rgb` is from `Lens.picture`.
        """
        cells = self._lens.cells
        cues = np.full((CHANNELS, cells.height, cells.width), NEUTRAL, np.uint8)
        grey = cv2.cvtColor(picture_rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
        chroma = cv2.merge(cv2.split(cv2.cvtColor(picture_rgb, cv2.COLOR_RGB2YCrCb))[1:])
        frame = Keyframe.of(
            time_s, world_from_camera[:3, :3] @ CAMERA_FROM_OPTICAL, world_from_camera[:3, 3], grey, chroma
        )
        _add_look(cues, picture_rgb, grey)
        cues[ELEVATION] = _levels(cells.rays() @ frame.world_from_optical[2].astype(np.float32), LEVELS_PER_SINE)
        cues[_FOCAL] = _levels(np.log(cells.fx / 42), 100)
        if partners := self._keyframes.partners(frame):
            baseline_px = self._add_parallax(cues, frame, partners)
        else:
            cues[list(_LEVERAGE)], baseline_px = 0, 0.0
        self._keyframes.offer(frame)
        return cues, baseline_px

    def _add_parallax(self, cues: Array, frame: Keyframe, partners: tuple[Keyframe, Keyframe]) -> float:
        camera, corners = self._lens.frames, corners_of(frame)
        short = paired(frame, partners[0], camera, corners, np.full(len(corners), _USUAL_NEARNESS))
        long = short if partners[1] is partners[0] else paired(frame, partners[1], camera, corners, _guesses(short))
        for index, (pair, planes, usual_px) in enumerate(
            ((short, SHORT_PLANES, SHORT_PX), (long, LONG_PLANES, LONG_PX))
        ):
            # Over a longer baseline the planes close up, or a fine texture would match between them and at none.
            closing = max(pair.baseline_px / usual_px, 1.0)
            closed_planes = planes / closing
            sweep(frame.detail, pair, closed_planes, cues[_COSTS[index]], cues[_LEVEL[index]])
            nearness, cost = best_planes(cues[_COSTS[index]], closed_planes)
            cues[_BEST[index]], cues[_CLOSING[index]] = _nearness_levels(nearness), _levels(np.log(closing), 45)
            cues[_LEVERAGE[index]] = self._leverage(pair)
        cues[_BEST_COST] = _levels(cost - NEUTRAL + 30, 1.5)  # of the long one
        cues[_DOUBT] = _levels(np.log(long.doubt / 0.08), 40)
        if len(corners):
            _add_tracks(cues, corners, short.tracks, long.tracks)
        return max(short.baseline_px, long.baseline_px)

    def _leverage(self, pair: Pair) -> Array:
        """How many pixels each cell moves for a unit of nearness. Where that is few, parallax says little."""
        (x, y, z), frames = pair.shift.tolist(), self._lens.frames
        across = x - z * np.arange(0.5, frames.width, 2, dtype=np.float32)
        down = y - z * np.arange(0.5, frames.height, 2, dtype=np.float32)
        return np.asarray(cv2.convertScaleAbs(cv2.log(1 + across**2 + down[:, None] ** 2), alpha=25))


def _levels(values: Array, per_unit: float) -> Array:
    return np.asarray(np.clip(NEUTRAL + 0.5 + per_unit * values, 0, 255).astype(np.uint8))


def _nearness_levels(nearness: Array) -> Array:
    return _levels(np.log(np.maximum(nearness + FAR_NEARNESS, 0.015)) - math.log(0.22), 45)


def _add_look(cues: Array, picture_rgb: Array, grey: Array) -> None:
    _, rows, columns = cues.shape
    mean, deviation = (float(figure[0, 0]) for figure in cv2.meanStdDev(grey))
    gain = 45 / (deviation + 6)
    cues[_GREY] = _levels(grey - mean, gain).reshape(rows, 2, columns, 2).transpose(1, 3, 0, 2).reshape(4, rows, -1)
    halved = cv2.resize(picture_rgb, (columns, rows), interpolation=cv2.INTER_AREA)
    chroma = cv2.cvtColor(halved, cv2.COLOR_RGB2YCrCb)[..., 1:].transpose(2, 0, 1).astype(np.float32)
    cues[_CHROMA] = _levels(chroma - chroma.mean((1, 2), keepdims=True), 3.0)


def _guesses(short: Pair) -> Array:
    """Each corner's nearness by the short baseline, drawn towards the usual one as far as it is unsure."""
    nearness, deviation, _ = short.tracks.T
    trust = 1 / (1 + (deviation / 0.3) ** 2)
    return np.asarray(trust * nearness.clip(0, 3) + (1 - trust) * _USUAL_NEARNESS)


def _add_tracks(cues: Array, corners: Array, short: Array, long: Array) -> None:
    """Each corner marks its cell with the surer of its two measurements."""
    surer = long[:, 1] * (1 + 2 * long[:, 2]) < short[:, 1] * (1 + 2 * short[:, 2])
    nearness, deviation, misfit_px = np.where(surer[:, None], long, short).T
    sureness = np.log1p((np.abs(nearness) + 0.1) / deviation)
    shown = sureness > 0.5
    columns, rows = (corners[shown] // 2).astype(int).T
    cues[_TRACK, rows, columns] = _nearness_levels(nearness[shown])
    cues[_TRACK_SURENESS, rows, columns] = _levels(sureness[shown], 30)
    cues[_TRACK_MISFIT, rows, columns] = _levels(np.sqrt(misfit_px[shown]), 60)
