"""True labels of the primitives, from a depth image."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from motion_primitives.grid import COUNT, DEFAULT_PRIMITIVES, Primitives, checked_states
from synfly_core import Array, Camera
from synfly_core.arrays import checked_depth
from synfly_core.frames import CAMERA_FROM_OPTICAL, IDENTITY, ORIGIN, checked_pose


def label_primitives(
    depth_m: ArrayLike,
    camera: Camera,
    velocity_mps: ArrayLike,
    acceleration_mps2: ArrayLike,
    *,
    level_from_camera: ArrayLike = IDENTITY,
    camera_position_m: ArrayLike = ORIGIN,
    primitives: Primitives = DEFAULT_PRIMITIVES,
) -> Array:
    """Label each primitive 0 (free), 1 (blocked) or 2 (unknown): uint8 (121,), or (n, 121) for n states.

    `depth_m` is metres along the optical axis, with 0 or NaN for no reading. Vectors are in the level frame.
    """
    depth = checked_depth(depth_m)
    velocity, acceleration = checked_states(velocity_mps, acceleration_mps2)
    frame = DepthFrame(depth, camera.for_image(depth), *checked_pose(level_from_camera, camera_position_m))
    if not velocity.size:
        return np.empty((0, COUNT), np.uint8)
    labels = frame.labels(primitives, np.atleast_2d(velocity), np.atleast_2d(acceleration))
    return labels.reshape(*velocity.shape[:-1], COUNT)


class DepthFrame:
    """A depth image placed in the level frame. It trusts its arguments; `label_primitives` checks a caller's."""

    def __init__(self, depth_m: Array, camera: Camera, level_from_camera: Array, position_m: Array = ORIGIN) -> None:
        from motion_primitives import clearance  # numba takes a while to import, and not every program labels

        self._kernels = clearance
        self._depth_m, pinhole = _without_distortion(np.array(depth_m, np.float32, order="C"), camera)
        self._lens = clearance.lens_of(pinhole, level_from_camera @ CAMERA_FROM_OPTICAL, position_m)

    def labels(
        self, primitives: Primitives, velocity_mps: Array, acceleration_mps2: Array, margin_m: Array | float = 0.0
    ) -> Array:
        """(n, 121) for states (n, 3). `margin_m` widens the safety radius."""
        rollouts = primitives.axis_rollouts(velocity_mps, acceleration_mps2)
        radii = primitives.radii(velocity_mps) + margin_m
        labels = self._kernels.label_rollouts(self._depth_m, self._lens, rollouts, radii, primitives.near_m)
        return np.asarray(labels.reshape(-1, COUNT))

    def gaps_m(self, rollouts: Array, radii_m: Array, near_m: float, spare_m: float) -> Array:
        """The room (n, 121) that each of `Primitives.axis_rollouts` has to spare. Below 0, it is blocked."""
        gaps_m = self._kernels.rollout_gaps(self._depth_m, self._lens, rollouts, radii_m, near_m, spare_m)
        return np.asarray(gaps_m.reshape(-1, COUNT))

    def clearances_m(self, points_m: Array, limit_m: float) -> Array:
        """For points (n, 2) of the flight plane, the distance to the nearest surface: 0 behind one, NaN if unknown."""
        return np.asarray(self._kernels.clearance_at(self._depth_m, self._lens, points_m, limit_m))


def _without_distortion(depth_m: Array, camera: Camera) -> tuple[Array, Camera]:
    if not camera.distortion:
        return depth_m, camera
    pinhole = replace(camera, distortion=(), fisheye=False)
    return cv2.remap(depth_m, camera.pixels_seen_by(pinhole), None, cv2.INTER_NEAREST), pinhole
