"""A simulator's readings as messages, for the `sim` node to publish or a bag to record."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from synfly_core import Array
from synfly_io.message_builder import CAMERA_FRAME, MessageBuilder
from synfly_sim.simulator import Readings

CLOCK_START_S = 1.0  # a stamp of 0 means none
TYPES = {
    "imu": "sensor_msgs/msg/Imu",
    "odometry": "nav_msgs/msg/Odometry",
    "camera_info": "sensor_msgs/msg/CameraInfo",
    "depth": "sensor_msgs/msg/Image",
    "image": "sensor_msgs/msg/Image",
    "goal_pose": "geometry_msgs/msg/PoseStamped",
}


def reading_messages(
    messages: MessageBuilder, readings: Readings, offset_s: float, with_depth: bool
) -> Iterator[tuple[str, Any]]:
    """Topics and messages, in the order to send them. `offset_s` is added to simulated time."""
    now_s, picture = readings.odometry.time_s + offset_s, readings.picture
    yield "imu", messages.imu(now_s, readings.specific_force_body_mps2)
    yield "odometry", messages.odometry(replace(readings.odometry, time_s=now_s))
    if picture:
        header = messages.header(picture.truth.time_s + offset_s, CAMERA_FRAME)
        yield "camera_info", messages.camera_info(header, picture.camera)
        if with_depth and (depth_m := picture.depth_m()) is not None:
            yield "depth", messages.image(header, depth_m)
        yield "image", messages.image(header, picture.image_rgb)


def at_any_height(goal_m: Array) -> Array:
    """A course's goal as it is sent. A z of 0 asks for the height of the start, wherever the ground allows that."""
    return np.append(goal_m[:2], 0.0)
