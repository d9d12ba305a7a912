"""A frame and an earlier one, with the pose between them mended by what the pictures show.

An estimator's attitude errs by a pixel or so, which is as much parallax as a far obstacle has. So corners are followed
into the earlier frame, and the pose is moved, within what the estimator can be wrong by, until they agree with it.
Nearness is the inverse of depth, per metre.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from genesis_perception.collision.ranging.adjustment import adjust_pose
from genesis_perception.collision.ranging.keyframes import Keyframe, baseline_px
from synfly_core import Array, Camera

_MOST_CORNERS = 110
_TURN_ERROR_RAD = math.radians(0.6)
_STEP_ERROR_M, _DRIFT_M_PER_ROOT_S, _STEP_ERROR_SHARE = 0.005, 0.015, 0.015
_FLOW = {"winSize": (8, 8), "maxLevel": 2, "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)}


@dataclass(frozen=True)
class Pair:
    earlier: Keyframe
    at_infinity: Array  # 3x3: a pixel (u, v, 1) shows in the earlier frame at `at_infinity @ pixel + nearness * shift`
    shift: Array
    baseline_px: float  # as much of it as is sure
    doubt: float  # how far the estimator may be wrong about the baseline, as a share of it
    tracks: Array  # for each corner: its nearness, that figure's deviation, and its misfit in pixels

    def homography(self, nearness: float) -> Array:
        """From the frame's pixels to the earlier one's, for a plane square to the axis."""
        matrix = self.at_infinity.copy()
        matrix[:, 2] += nearness * self.shift
        return matrix

    def seen_as(self, nearness: float, out: Array | None = None, border: int = cv2.BORDER_CONSTANT) -> Array:
        """The earlier frame as it would look from here, if everything were that near."""
        detail, flags = self.earlier.detail, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(detail, self.homography(nearness), detail.shape[::-1], out, flags, border)


def corners_of(frame: Keyframe) -> Array:
    corners = cv2.goodFeaturesToTrack(frame.detail, _MOST_CORNERS, 0.004, 7, blockSize=4)
    return np.empty((0, 2), np.float32) if corners is None else corners[:, 0]


def paired(frame: Keyframe, earlier: Keyframe, camera: Camera, corners: Array, guesses: Array) -> Pair:
    """`guesses` has the nearness at which to start looking for each corner."""
    rotation = earlier.world_from_optical.T @ frame.world_from_optical
    step_m = (frame.position_m - earlier.position_m) @ earlier.world_from_optical
    length_m, age_s = math.hypot(*step_m), abs(frame.time_s - earlier.time_s)
    error_m = math.hypot(_STEP_ERROR_M, _DRIFT_M_PER_ROOT_S * math.sqrt(age_s), _STEP_ERROR_SHARE * length_m)
    doubt = error_m / (length_m + 1e-3)
    sure_px, matrix = float(baseline_px(step_m, camera)) * max(1 - doubt, 0.0), camera.matrix
    inverse = np.linalg.inv(matrix)

    def pair_at(rotation: Array, step_m: Array, tracks: Array) -> Pair:
        return Pair(earlier, matrix @ rotation @ inverse, matrix @ step_m, sure_px, doubt, tracks)

    told = pair_at(rotation, step_m, np.empty((0, 3)))
    if not len(corners):
        return told
    # Flow follows shifts and not changes of scale, so the earlier frame is first brought to a typical nearness.
    typical = min(float(np.median(guesses)), 0.5 / (length_m + 1e-3))
    to_earlier = told.homography(typical)
    expected = np.column_stack([corners, np.ones(len(corners))]) @ told.at_infinity.T + guesses[:, None] * told.shift
    expected = expected @ np.linalg.inv(to_earlier).T
    start = (expected[:, :2] / np.maximum(expected[:, 2:], 0.1)).astype(np.float32)
    warped = told.seen_as(typical, border=cv2.BORDER_REPLICATE)
    found, followed, mismatch = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
        frame.detail, warped, corners, start, flags=cv2.OPTFLOW_USE_INITIAL_FLOW, **_FLOW
    )
    found = cv2.perspectiveTransform(found[None], to_earlier)[0]
    inside = ((found > 1) & (found < (camera.width - 2, camera.height - 2))).all(1)
    mismatch = np.where(inside & (followed[:, 0] == 1), mismatch[:, 0], np.float32(-1))
    errors = _TURN_ERROR_RAD, error_m
    return pair_at(*adjust_pose(frame.detail, matrix, corners, found, mismatch, rotation, step_m, *errors))
