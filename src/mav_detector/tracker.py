"""Follows detections over time. Tracks live in the world's directions, so they outlast a turn of the camera."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from mav_detector.detector import Detection
from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, IDENTITY, ORIGIN

LOST_S = 1.0  # unseen for this long, a track ends
_CONFIRMING_SIGHTINGS = 3
_UNCONFIRMED_S = 0.25
_ACCELERATION_MPS2, _FIRST_SPEED_MPS = 2.0, 3.0  # deviations
_RANGE_ERROR, _BEARING_ERROR = 0.15, 0.12  # as shares of the range, and of the drone's width
_GUESSED_WIDTH_M = 0.5
_STEADYING = 0.15  # a frame's weight in a track's steadiness
_SHAKE_RADPS2 = 1.0  # of a camera whose pose is not given
_GATE = 25.0  # squared deviations


@dataclass(eq=False)
class Track:
    """Position and velocity are in the world of the poses given, and in metres only if the drone's width is known."""

    id: int
    detection: Detection  # the last
    seen_s: float
    state: Array  # position, then velocity
    covariance: Array
    sightings: int = 1
    steadiness: float = _STEADYING  # rises to 1 if it is clearly seen in every frame
    direction_optical: Array = field(default_factory=lambda: ORIGIN)

    @property
    def position_m(self) -> Array:
        return self.state[:3]

    @property
    def velocity_mps(self) -> Array:
        return self.state[3:]

    @property
    def confirmed(self) -> bool:
        return self.sightings >= _CONFIRMING_SIGHTINGS


class Tracker:
    """A Kalman filter a drone, at constant velocity. A box gives a far surer bearing than range."""

    def __init__(self, drone_width_m: float | None = None) -> None:
        self._width_m, self._ids = drone_width_m or _GUESSED_WIDTH_M, count(1)
        self.tracks: list[Track] = []
        self._time_s = -math.inf

    def update(
        self,
        time_s: float,
        detections: list[Detection],
        camera: Camera,
        world_from_camera: Array | None = None,
        camera_position_m: Array = ORIGIN,
        faint: Sequence[Detection] = (),
    ) -> list[Track]:
        """Return each detection's track, in their order. Without a pose, tracks are on the camera's optical axes.

        `faint` detections start nothing, but carry a confirmed track across a busy background.
        """
        shake = _SHAKE_RADPS2 * (world_from_camera is None)
        attitude = CAMERA_FROM_OPTICAL.T if world_from_camera is None else world_from_camera
        self.tracks = [
            track
            for track in self.tracks
            if 0 <= time_s - track.seen_s <= (LOST_S if track.confirmed else _UNCONFIRMED_S)
        ]
        for track in self.tracks:
            acceleration_mps2 = math.hypot(_ACCELERATION_MPS2, shake * float(np.linalg.norm(track.position_m)))
            _predict(track, max(time_s - self._time_s, 0.0), acceleration_mps2)
            track.steadiness *= 1 - _STEADYING
        self._time_s, clear = time_s, len(detections)
        sights = [self._sight(detection, camera, attitude, camera_position_m) for detection in (*detections, *faint)]
        pairs = sorted(
            (row >= clear, not track.confirmed, surprise, row, column)
            for row, (_, place, noise) in enumerate(sights)
            for column, track in enumerate(self.tracks)
            if (row < clear or track.confirmed) and (surprise := _surprise(track, place, noise)) < _GATE
        )
        owners: dict[int, Track] = {}
        for *_, row, column in pairs:  # the few drones in view are matched nearest first
            if row not in owners and self.tracks[column] not in owners.values():
                owners[row] = track = self.tracks[column]
                _correct(track, *sights[row][1:])
                track.seen_s, track.sightings = time_s, track.sightings + 1
                track.steadiness += _STEADYING * (row < clear)
        for row, (direction, place, noise) in enumerate(sights[:clear]):
            if row not in owners:
                covariance = np.block([[noise, 0 * noise], [0 * noise, _FIRST_SPEED_MPS**2 * IDENTITY]])
                owners[row] = Track(next(self._ids), detections[row], time_s, np.append(place, ORIGIN), covariance)
                self.tracks.append(owners[row])
            owners[row].detection, owners[row].direction_optical = detections[row], direction
        return [owners[row] for row in range(clear)]

    def _sight(
        self, detection: Detection, camera: Camera, world_from_camera: Array, origin_m: Array
    ) -> tuple[Array, Array, Array]:
        """The direction on the optical axes, the place in the world, and that place's covariance."""
        left, top, right, bottom = np.subtract(detection.box_xyxy, 0.5)
        edges = camera.rays_through(np.array([(left, (top + bottom) / 2), (right, (top + bottom) / 2)]))
        direction = edges.sum(0) / np.linalg.norm(edges.sum(0))
        range_m = self._width_m / max(float(np.linalg.norm(edges[0] - edges[1])), 1e-4)
        ray = world_from_camera @ CAMERA_FROM_OPTICAL @ direction
        across_m = math.hypot(_BEARING_ERROR * self._width_m, 0.01 * range_m)
        noise = across_m**2 * IDENTITY + (_RANGE_ERROR * range_m) ** 2 * np.outer(ray, ray)
        return direction, origin_m + range_m * ray, noise


def _predict(track: Track, step_s: float, acceleration_mps2: float) -> None:
    motion = np.kron([[1, step_s], [0, 1]], IDENTITY)
    jostle = acceleration_mps2**2 * np.kron([[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]], IDENTITY)
    track.state, track.covariance = motion @ track.state, motion @ track.covariance @ motion.T + jostle


def _surprise(track: Track, place: Array, noise: Array) -> float:
    gap = place - track.position_m
    return float(gap @ np.linalg.solve(track.covariance[:3, :3] + noise, gap))


def _correct(track: Track, place: Array, noise: Array) -> None:
    gain = track.covariance[:, :3] @ np.linalg.inv(track.covariance[:3, :3] + noise)
    track.state, track.covariance = (
        track.state + gain @ (place - track.position_m),
        track.covariance - gain @ track.covariance[:3],
    )
