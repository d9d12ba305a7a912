"""The label rule written plainly, with a k-d tree built once a frame. Tests and benchmarks compare with it."""

import numpy as np
from scipy.spatial import cKDTree

TIMES_S = 0.05 * np.arange(1, 31)
AXIS = np.linspace(-2, 2, 11)
TARGETS = np.array([(x, y) for x in AXIS for y in AXIS])
CAMERA_FROM_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def plain_labels(depth, camera, velocities, accelerations, rotation=None, position=(0, 0, 0)):
    to_level = CAMERA_FROM_OPTICAL if rotation is None else rotation @ CAMERA_FROM_OPTICAL
    v, u = np.nonzero(depth > 0)
    points = (
        np.stack([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, np.ones(len(u))], -1) * depth[v, u, None]
    )
    tree = cKDTree(points @ to_level.T + position, balanced_tree=False)

    t = TIMES_S[:, None]
    ramp = (t**3 - np.maximum(t - 0.2, 0) ** 3) / 1.2
    v0, a0 = velocities[:, None, None, :2], accelerations[:, None, None, :2]
    flat = v0 * t + a0 * t**2 / 2 + (TARGETS[:, None] - a0) * ramp
    samples = np.concatenate([flat, 0 * flat[..., :1]], -1)
    radii = 0.35 + (0.1 + 0.05 * np.linalg.norm(v0, axis=-1)) * TIMES_S
    near = tree.query(samples, distance_upper_bound=radii.max() + 0.01)[0] <= radii

    x, y, z = np.moveaxis((samples - position) @ to_level, -1, 0)
    ahead = np.maximum(z, 1e-9)
    u, v = np.rint(camera.fx * x / ahead + camera.cx), np.rint(camera.fy * y / ahead + camera.cy)
    inside = (z > 0) & (u >= 0) & (u < camera.width) & (v >= 0) & (v < camera.height)
    seen = depth[np.where(inside, v, 0).astype(int), np.where(inside, u, 0).astype(int)]
    far = np.linalg.norm(flat, axis=-1) > 0.7
    blocked = (near | far & (~inside | (seen > 0) & (z > seen))).any(-1)
    return np.where(blocked, 1, 2 * (far & ~(seen > 0)).any(-1)).astype(np.uint8)
