"""The angle that each frame of a turntable video shows: from motion capture, or from the turntable's rate."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from mav_detector.capture.tracks import Poses, Tracks
from synfly_core import Array, InputError
from synfly_core.frames import wrap_angle
from synfly_io.still import Still

SEARCHED_S = 8.0  # of the video's start, for the flick
_STEP_S = 0.002
_SPAN_S = 0.03  # that a turning rate is taken over
_LEAST_MATCH = 0.7
_BLURRING_RADPS = 0.3
_LONGEST_GAP_S = 0.25


@dataclass(frozen=True)
class TurntablePoses:
    """The drone's nose faces the camera in the first frame."""

    rate_deg_per_s: float
    elevation_deg: float

    def at(self, time_s: float) -> dict[str, Any] | str:
        return {
            "azimuth_deg": round(math.remainder(-self.rate_deg_per_s * time_s, 360), 2),
            "elevation_deg": self.elevation_deg,
        }


class TrackedPoses:
    def __init__(self, tracks: Tracks, offset_s: float) -> None:
        """The video starts `offset_s` after the camera's track."""
        self._tracks, self._start_s = tracks, tracks.camera.times_s[0] + offset_s
        self._turning = _sliding_rates(tracks)

    def at(self, time_s: float) -> dict[str, Any] | str:
        """A cut-out's pose fields, or why it has none."""
        time_s += self._start_s
        camera, turntable = _between(self._tracks.camera, time_s), _between(self._tracks.turntable, time_s)
        if not (camera and turntable):
            return "not tracked"
        if np.interp(time_s, *self._turning) > _BLURRING_RADPS:
            return "the camera is flicking"
        x, y, z = ((camera[0] - turntable[0]) @ turntable[1]).tolist()
        angles = math.degrees(wrap_angle(math.atan2(y, x))), math.degrees(math.atan2(z, math.hypot(x, y)))
        return {
            "azimuth_deg": round(angles[0], 2),
            "elevation_deg": round(angles[1], 2),
            "distance_m": round(math.hypot(x, y, z), 4),
        }


def synchronise(stills: Iterable[Still], tracks: Tracks) -> float:
    """Seconds from the track's start to the video's: where the picture's motion best matches the camera's turning."""
    seen_s, motions = _picture_motions(stills)
    tracked_s, rates = _sliding_rates(tracks)
    seen = np.interp(np.arange(0, seen_s[-1], _STEP_S), seen_s, motions).astype(np.float32)
    tracked = np.interp(np.arange(tracks.camera.times_s[0], tracked_s[-1], _STEP_S), tracked_s, rates).astype(
        np.float32
    )
    if min(seen.max(), tracked.max()) < 1e-3:
        raise InputError("no flick of the camera shows in both the video and the tracks: pass --offset")
    # Either recording may have started first.
    padded = np.pad(tracked, len(seen)) + np.float32(1e-3) * tracked.max() * np.sin(
        np.arange(len(tracked) + 2 * len(seen), dtype=np.float32)
    )
    matches = cv2.matchTemplate(padded[None], seen[None], cv2.TM_CCOEFF_NORMED)[0]
    best = int(matches.argmax())
    rival = np.delete(matches, np.s_[max(best - round(1 / _STEP_S), 0) : best + round(1 / _STEP_S)]).max(initial=0)
    if matches[best] < max(_LEAST_MATCH, rival + 0.05):
        raise InputError(
            f"no one flick in the video's first {SEARCHED_S:g} s matches the camera's track "
            f"(the best two match {matches[best]:.2f} and {rival:.2f}): pass --offset"
        )
    return round((best - len(seen)) * _STEP_S, 3)


def _picture_motions(stills: Iterable[Still]) -> tuple[Array, Array]:
    """How fast the whole picture slides, in widths a second, at times between the frames."""
    times_s, pictures = list[float](), list[Array]()
    for still in stills:
        if still.time_s is None:
            raise InputError(f"{still.source}: photos have no times, so poses need a video or a bag")
        if times_s and still.time_s - times_s[0] > SEARCHED_S:
            break
        if not times_s or still.time_s > times_s[-1]:
            small = cv2.resize(cv2.resize(still.image_rgb, (640, 480)), (160, 120), interpolation=cv2.INTER_AREA)
            times_s.append(still.time_s)
            pictures.append(
                small.astype(np.float32) @ np.array([1, -0.5, 0.5], np.float32)
            )  # green and grey can be as bright
    if len(times_s) < 10:
        raise InputError("the video is too short to find the camera's flick in: pass --offset")
    window, times = cv2.createHanningWindow((160, 120), cv2.CV_32F), np.array(times_s) - times_s[0]
    shifts = [
        math.hypot(*cv2.phaseCorrelate((a - a.mean()) * window, (b - b.mean()) * window)[0])
        for a, b in pairwise(pictures)
    ]
    return (times[1:] + times[:-1]) / 2, np.nan_to_num(shifts) / 160 / np.diff(times)


def _sliding_rates(tracks: Tracks) -> tuple[Array, Array]:
    """How fast the turntable moves across the camera's view, in radians a second. Circling it gives none."""
    camera, turntable = tracks.camera, tracks.turntable
    towards = (
        np.stack([np.interp(camera.times_s, turntable.times_s, axis) for axis in turntable.positions_m.T], 1)
        - camera.positions_m
    )
    towards = np.einsum(
        "nij,ni->nj", camera.rotations, towards / (np.linalg.norm(towards, axis=1, keepdims=True) + 1e-9)
    )
    stride = min(max(round(_SPAN_S / float(np.median(np.diff(camera.times_s)))), 1), len(camera.times_s) - 2)
    chords = np.linalg.norm(towards[stride:] - towards[:-stride], axis=1)
    later, earlier = camera.times_s[stride:], camera.times_s[:-stride]
    return (later + earlier) / 2, chords / (later - earlier)


def _between(poses: Poses, time_s: float) -> tuple[Array, Array] | None:
    after = max(int(np.searchsorted(poses.times_s, time_s)), 1)
    if (
        not poses.times_s[0] <= time_s <= poses.times_s[-1]
        or (gap_s := poses.times_s[after] - poses.times_s[after - 1]) > _LONGEST_GAP_S
    ):
        return None
    late = (time_s - poses.times_s[after - 1]) / gap_s
    position, rotation = (
        (1 - late) * values[after - 1] + late * values[after] for values in (poses.positions_m, poses.rotations)
    )
    return position, rotation
