"""What real estimators and cameras get wrong over a clip, for the network to learn to allow for."""

import math

import cv2
import numpy as np

from synfly_core import Array
from synfly_core.frames import nearest_rotation, rotation_from_rpy
from synfly_io.pictures import decoded, encoded

_DRIFT_M_PER_ROOT_S = np.array([0.02, 0.02, 0.012])
_ATTITUDE_ERROR_RAD, _ATTITUDE_MEMORY_S = math.radians(0.6), 1.0
_LATENESS_S, _SCALE_ERROR, _GRAVITY_ERROR_RAD = 0.02, 0.05, math.radians(1.0)
_JITTER_M, _JITTER_RAD = 0.004, math.radians(0.15)

Rng = np.random.Generator


def estimated_poses(times_s: Array, poses: Array, rng: Rng) -> Array:
    """Poses (n, 4, 4) that come late or early, drift, wander in attitude, jitter, and are wrong in scale."""
    severity, jitter = max(rng.uniform(-0.3, 1.4), 0.05), max(rng.uniform(-1, 1), 0.0)
    rotations, positions_m = _delayed(times_s, poses, rng.normal(0, _LATENESS_S) * (rng.random() < 0.4))
    gaps_s = np.diff(times_s, prepend=times_s[0])
    scales = np.exp((rng.random() < 0.35) * _SCALE_ERROR * (rng.normal() + rng.normal(0, 0.3, len(poses)).cumsum()))
    steps_m = np.diff(positions_m, axis=0, prepend=positions_m[:1]) * scales[:, None]
    steps_m += severity * _DRIFT_M_PER_ROOT_S * np.sqrt(gaps_s)[:, None] * rng.normal(size=steps_m.shape)
    roll_rad, pitch_rad = rng.normal(0, _GRAVITY_ERROR_RAD * rng.random(), 2)
    tilt = rotation_from_rpy(roll_rad, pitch_rad, 0.0)
    estimated, wander = poses.copy(), rng.normal(size=3)
    estimated[:, :3, 3] = (steps_m.cumsum(0) + rng.normal(0, jitter * _JITTER_M, steps_m.shape)) @ tilt.T
    for index, gap_s in enumerate(gaps_s):
        kept = math.exp(-gap_s / _ATTITUDE_MEMORY_S)
        wander = kept * wander + math.sqrt(1 - kept**2) * rng.normal(size=3)
        error_rad = severity * _ATTITUDE_ERROR_RAD * wander + rng.normal(0, jitter * _JITTER_RAD, 3)
        estimated[index, :3, :3] = tilt @ rotations[index] @ rotation_from_rpy(*error_rad)
    return estimated


def _delayed(times_s: Array, poses: Array, lateness_s: float) -> tuple[Array, Array]:
    """The rotations and positions of that much earlier."""
    if len(poses) < 2 or not lateness_s:
        return poses[:, :3, :3], poses[:, :3, 3]
    moved = poses - lateness_s * np.gradient(poses, times_s, axis=0)
    return nearest_rotation(moved[:, :3, :3]), moved[:, :3, 3]


def refilmed(pictures_rgb: list[Array], rng: Rng) -> list[Array]:
    """Through another camera: perhaps grey, harsh in contrast, compressed, or hunting for its exposure."""
    saturation = 0.0 if rng.random() < 0.18 else rng.uniform(0.3, 1.3)
    mixing = (saturation * np.eye(3) + (1 - saturation) / 3)[:, rng.permutation(3) if rng.random() < 0.3 else [0, 1, 2]]
    contrast = math.exp(max(rng.uniform(-0.8, 0.6), 0.0) if rng.random() < 0.85 else rng.uniform(-0.8, 0.0))
    hunting = max(rng.uniform(-0.12, 0.12), 0.0)
    gains = np.exp(rng.normal(0, 0.15) + rng.normal(0, hunting, len(pictures_rgb)).cumsum())
    quality = int(rng.integers(65, 96)) if rng.random() < 0.15 else None
    filmed = []
    for picture, gain in zip(pictures_rgb, gains, strict=True):
        offset = np.full((3, 1), gain * (1 - contrast) * 100)
        picture = cv2.transform(picture, np.hstack([gain * contrast * mixing, offset]))
        filmed.append(decoded(encoded(picture, ".jpg", quality)) if quality else picture)
    return filmed
