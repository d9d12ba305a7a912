"""Gazebo's topics, and its records as arrays and states."""

import numpy as np

from synfly_core import Array
from synfly_core.frames import rotation_from_quaternion
from synfly_core.state import VehicleState
from synfly_sim.gazebo.server import Record
from synfly_sim.raycast import FAR_M

COLOUR, DEPTH, CLASSES = "/synfly/colour/image", "/synfly/depth/image", "/synfly/segmentation/image/labels_map"
ODOMETRY, IMU, CONTACTS, TWIST = "/synfly/odometry", "/synfly/imu", "/synfly/contacts", "/synfly/twist"


def state_of(record: Record) -> VehicleState:
    world_from_body = rotation_from_quaternion(*record["quaternion"])
    return VehicleState(
        record["time_s"], np.array(record["position"]), world_from_body, world_from_body @ record["velocity"]
    )


def pixels_of(record: Record) -> Array:
    return np.frombuffer(record["content"], np.uint8).reshape(record["height"], record["width"], -1)


def depth_of(record: Record) -> Array:
    """Gazebo gives infinity for the sky, and minus infinity for what is too close."""
    return np.asarray(np.nan_to_num(pixels_of(record).view("<f4")[..., 0]).clip(0, FAR_M))
