"""Turns data sets into batches: each frame gets fresh states, labels for them, and another camera's blind parts."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from genesis_perception.collision.card import MODEL_CAMERA, CollisionSettings
from genesis_perception.collision.predictor import network_states, warp_for
from genesis_perception.collision.warp import SEEN_ALPHA, Warp, view_of
from motion_primitives.grid import sample_states
from motion_primitives.labels import DepthFrame
from synfly_core import Array, Camera
from synfly_core.frames import rotation_from_rpy
from synfly_io import Frame

CLEARANCE_LIMIT_M = 1.15  # past the widest safety radius
_TILT_DEG_PER_MPS2 = 3.5  # the spread of the vehicle's tilt, by the width of the grid
_MIRROR = np.diag([1.0, -1.0, 1.0])


class Batch(NamedTuple):
    image: Tensor
    states: Tensor
    labels: Tensor
    in_view: Tensor
    clearances_m: Tensor  # of the given cells; NaN where unknown or out of view


class Examples:
    def __init__(self, settings: CollisionSettings, states_per_frame: int, cells_m: Array | None) -> None:
        self._settings, self._states_per_frame, self._cells_m = settings, states_per_frame, cells_m

    def batch(self, frames: Sequence[tuple[Frame, Camera]], rng: np.random.Generator, augment: bool) -> Batch:
        settings, shape = self._settings, (len(frames), self._states_per_frame, -1)
        count = shape[0] * shape[1]
        velocity, acceleration = sample_states(rng, count, settings.trained_speed_mps, settings.primitives)
        margin = augment * settings.max_margin_m * rng.uniform(-1, 1, (count, 1)).clip(0)
        states = zip(velocity.reshape(shape), acceleration.reshape(shape), margin.reshape(shape), strict=True)
        examples = [
            self._example(*frame, *state, rng if augment else None) for frame, state in zip(frames, states, strict=True)
        ]
        image, labels, in_view, clearances = (
            torch.from_numpy(np.stack(column)) for column in zip(*examples, strict=True)
        )
        inputs = torch.from_numpy(network_states(velocity, acceleration, margin).reshape(shape))
        return Batch(image, inputs, labels, in_view, clearances)

    def _example(
        self,
        frame: Frame,
        camera: Camera,
        velocity: Array,
        acceleration: Array,
        margin: Array,
        rng: np.random.Generator | None,
    ) -> tuple[Array, Array, Array, Array]:
        rotation = frame.level_from_camera
        image = warp_for(camera, MODEL_CAMERA)(_recoloured(frame.image, rng) if rng else frame.image, rotation)
        if rng and rng.random() < 0.5:
            image, rotation = cv2.flip(image, 1), _MIRROR @ rotation
        primitives = self._settings.primitives
        if rng and rng.random() < 0.6:
            masks = _blind_parts(primitives.max_acceleration_mps2)
            image &= masks[rng.integers(len(masks))]
        view, depth = view_of(image, MODEL_CAMERA), DepthFrame(frame.depth_m, camera, rotation)
        clearances = np.empty(0, np.float32)
        if self._cells_m is not None:
            clearances = depth.clearances_m(self._cells_m, CLEARANCE_LIMIT_M)
            clearances[view.hides(*self._cells_m.T)] = np.nan
        labels = depth.labels(primitives, velocity, acceleration, margin)
        return image, labels, ~view.blocks(primitives, velocity, acceleration), clearances


def _recoloured(image: Array, rng: np.random.Generator) -> Array:
    """Another hue, saturation or grey, so that a second pass over a frame is not the same picture."""
    saturation = 0.0 if rng.random() < 0.15 else min(rng.uniform(0.2, 1.6), 1.1)
    mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.4 else np.eye(3)
    return cv2.transform(image, saturation * mixing + (1 - saturation) * rng.dirichlet([3, 6, 1.5]))


@cache
def _blind_parts(max_acceleration_mps2: float) -> list[Array]:
    """Masks of what real cameras leave unseen: mostly the vehicle's tilt, else narrow lenses and pitched mounts."""
    rng, masks = np.random.default_rng(0), []
    for _ in range(1024):
        other = rng.random() < 0.55
        camera = Camera.from_fov(160, int(rng.choice([90, 120, 120])), rng.uniform(55, 110) if other else 90)
        roll, pitch = np.radians(rng.normal(0, _TILT_DEG_PER_MPS2 * max_acceleration_mps2, 2))
        pitch += other * rng.uniform(-0.4, 0.4)
        white = np.full((camera.height, camera.width, 3), 255, np.uint8)
        alpha = Warp(camera, MODEL_CAMERA)(white, rotation_from_rpy(roll, pitch, 0))[..., 3:]
        masks.append(np.repeat((alpha >= SEEN_ALPHA) * np.uint8(255), 4, -1))
    return masks
