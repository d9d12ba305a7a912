"""Moves a depth image into the colour camera's view."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import OPTICAL_POSE, ORIGIN, rigid, rotation_from_rpy

_WIDTH_PX = 160  # finer depth changes no label, and costs more


@dataclass(frozen=True)
class DepthImage:
    time_s: float
    depth_m: Array
    camera: Camera | None = None  # None if it is aligned with the colour image
    colour_from_depth: Array = field(default_factory=lambda: np.eye(4))  # between the optical frames

    def as_at(self, time_s: float, world_from_optical: Callable[[float], Array]) -> "DepthImage":
        """For a colour image of another time. The colour camera's pose over time makes up for the gap."""
        if abs(self.time_s - time_s) <= 1e-3:
            return self
        pose = np.linalg.solve(world_from_optical(time_s), world_from_optical(self.time_s) @ self.colour_from_depth)
        return replace(self, time_s=time_s, colour_from_depth=pose)

    def seen_by(self, colour: Camera) -> Array:
        if self.camera is None:
            return registered(self.depth_m, colour, colour, self.colour_from_depth)
        image_from_depth = rigid(colour.image_from_lens, ORIGIN) @ self.colour_from_depth
        return registered(self.depth_m, self.camera, colour, image_from_depth)


def optical_pose(pose: tuple[float, ...]) -> Array:
    """`colour_from_depth` for a depth camera at x, y, z and roll, pitch, yaw in degrees from the colour camera."""
    on_body_axes = rigid(rotation_from_rpy(*np.radians(pose[3:])), np.array(pose[:3]))
    return np.asarray(OPTICAL_POSE.T @ on_body_axes @ OPTICAL_POSE)


def shrunk(depth_m: Array, width: int, height: int) -> Array:
    """By the nearest reading in each pixel, since an average would move thin obstacles away."""
    side = math.ceil(depth_m.shape[1] / width)
    if side > 1:
        nearest = cv2.erode(np.where(depth_m > 0, depth_m, np.float32(1e9)), np.ones((side, side), np.uint8))
        depth_m = cv2.resize(nearest, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        return np.where(depth_m < 1e9, depth_m, np.float32(0))
    return cv2.resize(depth_m, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def registered(depth_m: Array, source: Camera, target: Camera, target_from_source: Array) -> Array:
    """Depth in the target's view, at a resolution of its own. The pose (4, 4) is between the optical frames.

    What the depth camera did not see has no reading, so its labels are unknown.
    """
    if depth_m.shape[1] > _WIDTH_PX:
        source = source.for_image(depth_m).resized(_WIDTH_PX, round(_WIDTH_PX * source.height / source.width))
        depth_m = shrunk(depth_m, source.width, source.height)
    source = source.for_image(depth_m)
    shape = (
        abs(source.width / source.height - target.width / target.height) < 0.01
        and source.distortion == target.distortion
    )
    lens = np.abs(target.resized(source.width, source.height).matrix - source.matrix).max() < 0.1
    if shape and lens and np.abs(target_from_source - np.eye(4)).max() < 1e-4:
        return depth_m
    width = min(max(round(0.8 * target.width * source.fx / target.fx), 64), 2 * _WIDTH_PX)  # coarser, so no holes open
    target = target.resized(width, round(width * target.height / target.width))
    rays, known = source.rays(), depth_m > 0
    points = (rays[known] * (depth_m[known] / rays[..., 2][known])[:, None]) @ target_from_source[:3, :3].T
    points = (points + target_from_source[:3, 3])[points[:, 2] + target_from_source[2, 3] > 0.05]
    nearest = np.full((target.height, target.width), np.inf, np.float32)
    if len(points):
        u, v = np.rint(target.project(points)).clip(-1, 1e5).astype(int).T
        inside = (u >= 0) & (u < target.width) & (v >= 0) & (v < target.height)
        np.minimum.at(nearest, (v[inside], u[inside]), points[inside, 2].astype(np.float32))
    return np.where(nearest < np.inf, nearest, np.float32(0))
