"""Stamps, odometry and setpoints as states. Fields are read by name, so bags serve as well as rclpy."""

import math
from typing import Any, Literal

import numpy as np

from synfly_core import Array
from synfly_core.frames import rotation_from_quaternion
from synfly_core.state import VehicleState

TwistFrame = Literal["auto", "body", "world"]
_WORLD_NAMES = ("", "world", "map", "odom")


def time_of(message: Any, arrived_s: float) -> float:
    """A message's stamp in seconds. One that was left at zero is taken to be as old as its arrival."""
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec * 1e-9) or arrived_s


def frame_of(message: Any) -> str:
    return str(message.header.frame_id).lstrip("/")


def child_frame_of(odometry: Any) -> str:
    return str(odometry.child_frame_id).lstrip("/")


def vector_of(message: Any) -> Array:
    return np.array([message.x, message.y, message.z])


def rotation_of(quaternion: Any) -> Array:
    """All NaN unless the quaternion is of unit length: one left at zero is no attitude."""
    parts = quaternion.x, quaternion.y, quaternion.z, quaternion.w
    return rotation_from_quaternion(*parts) if abs(math.hypot(*parts) - 1) < 0.1 else np.full((3, 3), np.nan)


def twist_is_in_world(odometry: Any, twist_frame: TwistFrame) -> bool:
    """The standard puts the twist in the child frame. VINS and its kin name the world there, or nothing."""
    if twist_frame == "auto":
        return child_frame_of(odometry) in (*_WORLD_NAMES, frame_of(odometry))
    return twist_frame == "world"


def state_from_odometry(odometry: Any, arrived_s: float, twist_frame: TwistFrame = "auto") -> VehicleState:
    pose = odometry.pose.pose
    world_from_body, velocity = rotation_of(pose.orientation), vector_of(odometry.twist.twist.linear)
    if not twist_is_in_world(odometry, twist_frame):
        velocity = world_from_body @ velocity
    return VehicleState(time_of(odometry, arrived_s), vector_of(pose.position), world_from_body, velocity)
