"""Notices what moves across the vehicle's way, by following the things that stand out at its own height.

Range errs along the line of sight, so a thing counts as moving only by what it does across the way of travel.
"""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from genesis_perception.collision.ranging.picture import RangePicture
from synfly_core import Array
from synfly_core.frames import OPTICAL_POSE, wrap_angle

_BAND_TAN, _FARTHEST_M, _WIDEST_M = 0.07, 16.0, 2.0
_STEP = 1.25  # between the depths of neighbouring bearings, where one thing ends
_FITTED_S, _LEAST_S, _LOST_S = 0.81, 0.39, 0.35
_CROSSING_MPS, _FASTEST_MPS = 0.75, 4.0
_RANGE_SHARES, _BEARING_ERROR_RAD = (0.7, 1.9), math.radians(2.5)
_CLOSE_M, _CLOSING_SHARE = 5.0, 0.85  # from farther off, a thing counts only while it closes in
_BELIEVED_S = 1.2  # after it was last seen to move


@dataclass
class _Track:
    sightings: deque[tuple[float, ...]] = field(default_factory=deque)  # time, its x and y, and the camera's
    motion: tuple[float, Array, Array] | None = None  # when it was last seen to move, where, and how fast


class Movers:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []

    def step(self, picture: RangePicture, time_s: float, world_from_camera: Array, velocity_mps: Array) -> Array:
        """Rows (n, 4) of x, y and their velocities, for all that moves."""
        camera_m = world_from_camera[:2, 3]
        open_tracks = [track for track in self._tracks if abs(time_s - track.sightings[-1][0]) < _LOST_S]
        for place_m in _things_m(picture, world_from_camera):
            track = min(open_tracks, key=lambda track: _misfit(track, place_m, camera_m), default=None)
            if track is None or _misfit(track, place_m, camera_m) > 1:
                self._tracks.append(track := _Track())
            else:
                open_tracks = [other for other in open_tracks if other is not track]
            track.sightings.append((time_s, *place_m, *camera_m))
            while abs(time_s - track.sightings[0][0]) > _FITTED_S:
                track.sightings.popleft()
            _judge(track, camera_m, velocity_mps)
        self._tracks = [track for track in self._tracks if abs(time_s - track.sightings[-1][0]) < _BELIEVED_S]
        motions = [track.motion for track in self._tracks if track.motion and time_s - track.motion[0] < _BELIEVED_S]
        return np.reshape([(*place + speed * (time_s - then_s), *speed) for then_s, place, speed in motions], (-1, 4))


def _things_m(picture: RangePicture, world_from_camera: Array) -> list[tuple[float, float]]:
    """The x and y of each narrow thing that stands before what is on both sides of it."""
    cells, pose = picture.lens.cells, world_from_camera @ OPTICAL_POSE
    rays = cells.rays()
    level = np.abs(rays @ pose[2, :3].astype(np.float32)) < _BAND_TAN
    depths_m = np.where(level, np.sqrt(picture.near_m * picture.likely_m), np.inf)
    rows = depths_m.argmin(0)
    scan_m = np.minimum(depths_m[rows, np.arange(cells.width)], 60.0).tolist()
    things = []
    for column in range(1, cells.width - 1):
        depth_m = scan_m[column]
        if not (depth_m < _FARTHEST_M and scan_m[column - 1] > depth_m <= scan_m[column + 1]):
            continue
        first = last = column
        while first > 0 and depth_m <= scan_m[first - 1] < _STEP * depth_m:
            first -= 1
        while last < cells.width - 1 and depth_m <= scan_m[last + 1] < _STEP * depth_m:
            last += 1
        apart = first > 0 and last < cells.width - 1 and min(scan_m[first - 1], scan_m[last + 1]) > depth_m
        if apart and (last - first + 1) * depth_m / cells.fx < _WIDEST_M:
            ray = ((first + last) / 2 - cells.cx) / cells.fx, (rows[column] - cells.cy) / cells.fy, 1.0
            x, y = pose[:2, :3] @ ray * depth_m + pose[:2, 3]
            things.append((x, y))
    return things


def _misfit(track: _Track, place_m: tuple[float, float], camera_m: Array) -> float:
    """Above 1, it is another thing."""
    _, x, y, _, _ = track.sightings[-1]
    ahead_x, ahead_y, off_x, off_y = x - camera_m[0], y - camera_m[1], place_m[0] - x, place_m[1] - y
    range_m = math.hypot(ahead_x, ahead_y) + 1e-6
    along_m, across_m = (off_x * ahead_x + off_y * ahead_y) / range_m, (off_y * ahead_x - off_x * ahead_y) / range_m
    return math.hypot(along_m / (0.3 + 0.35 * range_m), across_m / (0.3 + 0.02 * range_m))


def _may_stand_still(sightings: Array) -> bool:
    """Whether its bearing has turned as that of a fixed thing would, at about the range that it was given."""
    (first_m, first_camera_m), (last_m, camera_m) = sightings[[0, -1], 1:].reshape(2, 2, 2)

    def bearing_rad(place_m: Array) -> float:
        return math.atan2(*(place_m - first_camera_m)[::-1])

    turns_rad = [
        wrap_angle(bearing_rad(camera_m + share * (last_m - camera_m)) - bearing_rad(first_m))
        for share in _RANGE_SHARES
    ]
    return min(turns_rad) < _BEARING_ERROR_RAD and max(turns_rad) > -_BEARING_ERROR_RAD


def _judge(track: _Track, camera_m: Array, velocity_mps: Array) -> None:
    if track.sightings[-1][0] - track.sightings[0][0] < _LEAST_S or len(track.sightings) < 5:
        return
    sightings = np.array(track.sightings)
    if _may_stand_still(sightings):
        track.motion = None if track.motion and track.motion[0] < sightings[0, 0] else track.motion
        return
    first_m, last_m = np.hypot(*(sightings[[0, -1], 1:3] - sightings[[0, -1], 3:]).T)
    if last_m > max(_CLOSE_M, _CLOSING_SHARE * first_m):
        return
    sightings = sightings[:, :3]
    mean = sightings.mean(0)
    times_s, places_m = sightings[:, 0] - mean[0], sightings[:, 1:] - mean[1:]
    speed_mps = times_s @ places_m / (times_s @ times_s)
    way = velocity_mps[:2] if math.hypot(*velocity_mps[:2]) > 1.0 else mean[1:] - camera_m
    across = np.array([-way[1], way[0]]) / (math.hypot(*way) + 1e-9)
    crossing_mps = float(speed_mps @ across)
    scatter_m = float(np.std(places_m @ across - times_s * crossing_mps))
    if _CROSSING_MPS + 4 * scatter_m < abs(crossing_mps) < _FASTEST_MPS:
        track.motion = sightings[-1, 0], mean[1:] + speed_mps * times_s[-1], crossing_mps * across
