"""Every conversion between frames.

World: x east, y north, z up. Body: x forward, y left, z up. Level: the body without roll and pitch.
A camera's pose uses the body's axes, so the identity looks forward. Its pixels use the optical
axes: x right, y down, z forward. A matrix `a_from_b` turns coordinates in b into coordinates in a.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.euler import euler2mat
from transforms3d.quaternions import mat2quat, quat2mat

from synfly_core.arrays import Array, finite_vectors
from synfly_core.errors import InputError

GRAVITY_MPS2 = 9.80665
CAMERA_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
IDENTITY = np.eye(3)
ORIGIN = np.zeros(3)
OPTICAL_POSE = np.block([[CAMERA_FROM_OPTICAL, ORIGIN[:, None]], [ORIGIN, 1.0]])  # the same turn, as a 4x4 pose
_ENU_FROM_NED = np.array([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]])


def rotation_from_rpy(roll_rad: float, pitch_rad: float, yaw_rad: float) -> Array:
    """Fixed-axis roll, pitch and yaw as in REP 103: a positive pitch looks down."""
    return np.asarray(euler2mat(roll_rad, pitch_rad, yaw_rad))


def rotation_from_quaternion(x: float, y: float, z: float, w: float) -> Array:
    return np.asarray(quat2mat((w, x, y, z)))


def quaternion_from_rotation(rotation: Array) -> tuple[float, float, float, float]:
    """Return x, y, z, w."""
    w, x, y, z = mat2quat(rotation).tolist()
    return x, y, z, w


def nearest_rotation(matrices: Array) -> Array:
    """To each matrix (..., 3, 3), such as a mixture of two rotations."""
    left, _, right = np.linalg.svd(matrices)
    return np.asarray(left @ right)


def rigid(rotation: Array, position_m: Array) -> Array:
    """A pose as one 4x4 matrix."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, position_m
    return pose


def rotation_and_position(pose: Array) -> tuple[Array, Array]:
    """The parts of a 4x4 pose. They are copies, since compiled loops want contiguous arrays."""
    return pose[:3, :3].copy(), pose[:3, 3].copy()


def yaw_rotation(yaw_rad: float) -> Array:
    """`world_from_level` for a vehicle with this yaw."""
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def yaw_of(world_from_body: Array) -> float:
    return math.atan2(world_from_body[1, 0], world_from_body[0, 0])


def tilt_of(world_from_body: Array) -> Array:
    """`level_from_body`: the same attitude without its yaw."""
    return np.asarray(yaw_rotation(-yaw_of(world_from_body)) @ world_from_body)


def wrap_angle(angle_rad: float) -> float:
    return math.remainder(angle_rad, math.tau)


def checked_pose(level_from_camera: ArrayLike, camera_position_m: ArrayLike) -> tuple[Array, Array]:
    """Return a caller's camera pose as arrays, or say what is wrong with it."""
    rotation = np.asarray(level_from_camera, dtype=np.float64)
    if rotation.shape != (3, 3) or not is_rotation(rotation):
        raise InputError("level_from_camera must be a 3x3 rotation matrix")
    position = finite_vectors("camera_position_m", camera_position_m)
    if position.ndim != 1:
        raise InputError(f"camera_position_m must have shape (3,), not {position.shape}")
    return rotation, position


def checked_rigid(name: str, pose: ArrayLike) -> Array:
    """Return a copy of a caller's 4x4 pose, or say what is wrong with it."""
    try:
        matrix = np.array(pose, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a 4x4 matrix of numbers") from error
    if matrix.shape != (4, 4):
        raise InputError(f"{name} must be a 4x4 matrix, not {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise InputError(f"{name} holds NaN or infinity")
    if not is_rotation(matrix[:3, :3]) or np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-6:
        raise InputError(f"{name} must hold a rotation, the position in its last column, and 0 0 0 1 in its last row")
    return matrix


def is_rotation(matrix: Array) -> bool:
    return bool(np.abs(matrix @ matrix.T - IDENTITY).max() < 1e-3 and np.linalg.det(matrix) > 0)


def swap_ned(vector: ArrayLike) -> Array:
    """East-north-up to north-east-down, or back. For autopilot links alone."""
    return np.asarray(_ENU_FROM_NED @ np.asarray(vector, dtype=np.float64))


def swap_ned_yaw(yaw_rad: float) -> float:
    """Anticlockwise from east to clockwise from north, or back."""
    return wrap_angle(math.pi / 2 - yaw_rad)


def swap_ned_attitude(rotation: Array) -> Array:
    """`world_from_body` to an autopilot's `ned_from_forward_right_down`, or back."""
    return np.asarray(_ENU_FROM_NED @ rotation * (1.0, -1.0, -1.0))
