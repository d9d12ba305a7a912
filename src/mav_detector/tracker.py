"""Follows detections over time. Tracks live in the world's directions, so they outlast a turn of the camera."""

import math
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
_GATE = 25.0  # squared deviations


@dataclass
class Track:
    """Position and velocity are in the world of the poses given, and in metres only if the drone's width is known."""

    id: int
    detection: Detection  # the last
    seen_s: float
    state: Array  # position, then velocity
    covariance: Array
    sightings: int = 1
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
        world_from_camera: Array = IDENTITY,
        camera_position_m: Array = ORIGIN,
    ) -> list[Track]:
        """Return each detection's track, in their order."""
        self.tracks = [
            track
            for track in self.tracks
            if 0 <= time_s - track.seen_s <= (LOST_S if track.confirmed else _UNCONFIRMED_S)
        ]
        for track in self.tracks:
            _predict(track, max(time_s - self._time_s, 0.0))
        self._time_s = time_s
        sights = [self._sight(detection, camera, world_from_camera, camera_position_m) for detection in detections]
        pairs = sorted(
            (not track.confirmed, surprise, row, column)
            for row, (_, place, noise) in enumerate(sights)
            for column, track in enumerate(self.tracks)
            if (surprise := _surprise(track, place, noise)) < _GATE
        )
        owners: dict[int, int] = {}
        for _, _, row, column in pairs:  # the few drones in view are matched nearest first
            if row not in owners and column not in owners.values():
                owners[row] = column
        found = []
        for row, (detection, (direction, place, noise)) in enumerate(zip(detections, sights, strict=True)):
            if row in owners:
                track = self.tracks[owners[row]]
                _correct(track, place, noise)
                track.detection, track.seen_s, track.sightings = detection, time_s, track.sightings + 1
            else:
                covariance = np.block([[noise, 0 * noise], [0 * noise, _FIRST_SPEED_MPS**2 * IDENTITY]])
                self.tracks.append(
                    track := Track(next(self._ids), detection, time_s, np.append(place, ORIGIN), covariance)
                )
            track.direction_optical = direction
            found.append(track)
        return found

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


def _predict(track: Track, step_s: float) -> None:
    motion = np.kron([[1, step_s], [0, 1]], IDENTITY)
    jostle = _ACCELERATION_MPS2**2 * np.kron([[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]], IDENTITY)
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
