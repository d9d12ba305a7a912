"""Straight ahead has no parallax, and nor has a hover. So when the way ahead is unsure, the pilot makes its own."""

import math
from dataclasses import dataclass

import numpy as np

from genesis_perception.collision.ranging.picture import RangePicture
from synfly_core import Array
from synfly_core.frames import CAMERA_FROM_OPTICAL

_AHEAD_TAN, _LEVEL_TAN = math.tan(math.radians(30)), math.tan(math.radians(5))  # half of the way ahead
_MATTERS_M, _MATTERS_S = 3.0, 1.3  # this far, and as far again as the vehicle flies in this time
_MEASURABLE_M = 7.5  # by so small a move
_WIDE, _VERY_WIDE = 1.5, 2.0  # the likely depth over the near one
_AT_EDGES = 0.4  # the share of bearings on which the edges of things alone can make the spread wide
UNSURE = 0.35  # the doubt from which the pilot looks
_DOUBTS, _SPEED_SHARES = (UNSURE, 0.6), (1.0, 0.5)
_DOUBT_FADES_PER_S = 0.25
_CREEP_MPS = 0.8
_CRAMPED_M, _CRAMPED_SHARE = 0.35, 0.02
_DOWN_TAN, _LOW_M = math.tan(math.radians(12)), 0.8
# Every primitive keeps 0.15 m beyond the vehicle's own radius, above and below too. A vehicle can overshoot by 70%.
RISE_M, _SIDESTEP_M = 0.085, 0.06
LOOK_S = 1.8
_ROOMS_M, _LEAST_SIZE, _GROWS_PER_S = (0.1, 0.55), 0.3, 0.7


def doubt_of(picture: RangePicture, level_from_camera: Array, speed_mps: float) -> float:
    """The share of the bearings ahead on which something may be near, though it is probably far."""
    forward, left, up = _level_rays(picture, level_from_camera)
    ahead = (np.abs(left) < _AHEAD_TAN * forward) & (np.abs(up) < _LEVEL_TAN * forward)
    ahead = ahead.reshape(picture.near_m.shape)
    matters = ahead & (picture.near_m < min(_MATTERS_M + _MATTERS_S * speed_mps, _MEASURABLE_M))
    spread, bearings = picture.likely_m / picture.near_m, max(int(ahead.any(0).sum()), 1)
    wide, very_wide = (
        np.count_nonzero((matters & (spread > ratio)).any(0)) / bearings for ratio in (_WIDE, _VERY_WIDE)
    )
    return float(wide if speed_mps < _CREEP_MPS else max(very_wide, wide - _AT_EDGES))


def is_cramped(picture: RangePicture) -> bool:
    """Whether something is so close that there is no room to look in."""
    return bool(np.count_nonzero(picture.likely_m < _CRAMPED_M) > _CRAMPED_SHARE * picture.likely_m.size)


def is_low(picture: RangePicture, level_from_camera: Array) -> bool:
    """Whether the ground, or anything else, lies close under the way ahead."""
    forward, left, up = _level_rays(picture, level_from_camera)
    under = (np.abs(left) < _DOWN_TAN * forward) & (up < -_DOWN_TAN * forward)
    return bool(under.any() and np.median((up * picture.likely_m.ravel())[under]) > -_LOW_M)


def _level_rays(picture: RangePicture, level_from_camera: Array) -> Array:
    """(3, cells), each reaching a depth of 1 m."""
    rays = picture.lens.cells.rays().reshape(-1, 3).T
    return np.asarray((level_from_camera @ CAMERA_FROM_OPTICAL).astype(np.float32) @ (rays / rays[2]))


class Caution:
    """Slows the vehicle while it is in doubt, since what was in doubt may turn out to be near too late to stop."""

    def __init__(self) -> None:
        self._doubt, self._time_s = 0.0, 0.0

    def speed_share(self, time_s: float, doubt: float) -> float:
        """Of the speed cap. Doubt flickers from frame to frame, so it is let go slowly."""
        faded = self._doubt - _DOUBT_FADES_PER_S * abs(time_s - self._time_s)
        self._doubt, self._time_s = min(max(doubt, faded), _DOUBTS[-1]), time_s
        return float(np.interp(self._doubt, _DOUBTS, _SPEED_SHARES))


@dataclass(frozen=True)
class Sway:
    """Where a look has got to, from the place that is held."""

    up_m: float = 0.0
    up_mps: float = 0.0
    left_m: float = 0.0
    left_mps: float = 0.0


class Look:
    """One rise and fall, with a sidestep for a vehicle that is stopped. Once begun it is finished, so as not to twitch.

    A level edge needs the first to be measured, and an upright one the second.
    """

    def __init__(self) -> None:
        self._began_s, self._upward = -math.inf, False
        self._time_s, self._size = 0.0, 1.0

    def stop(self) -> None:
        self._began_s = -math.inf

    def disturbs(self, time_s: float) -> bool:
        """Whether the vehicle may be off its altitude for a look. It lags behind the setpoint."""
        return 0 <= time_s - self._began_s < 1.3 * LOOK_S

    def step(self, now_s: float, wanted: bool, low: bool, room_m: float) -> Sway:
        """A `low` vehicle only goes up and back. With little room, the look is smaller."""
        size = float(np.interp(room_m, _ROOMS_M, (_LEAST_SIZE, 1.0)))
        self._size, self._time_s = min(size, self._size + _GROWS_PER_S * abs(now_s - self._time_s)), now_s
        if not 0 <= now_s - self._began_s < LOOK_S:
            if not wanted:
                return Sway()
            self._began_s, self._upward = now_s, low
        rate_radps = math.tau / LOOK_S
        phase_rad = rate_radps * (now_s - self._began_s)
        sin, cos = math.sin(phase_rad), math.cos(phase_rad)
        up, up_rate = (1 - cos, sin) if self._upward else (sin, cos)
        rise_m, step_m = self._size * RISE_M, self._size * _SIDESTEP_M
        return Sway(rise_m * up, rise_m * rate_radps * up_rate, step_m * sin, step_m * rate_radps * cos)
