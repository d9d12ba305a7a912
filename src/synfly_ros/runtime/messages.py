"""Builds rclpy's messages, and reads the setpoint."""

import array
import math
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from trajectory_msgs.msg import MultiDOFJointTrajectory

from synfly_core.frames import yaw_of
from synfly_flight import Setpoint
from synfly_io.message_builder import MessageBuilder
from synfly_io.motion_messages import rotation_of, vector_of


@cache
def message_type(name: str) -> Any:
    package, _, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


# rclpy checks any sequence but an array.array one element at a time.
messages = MessageBuilder(message_type, lambda content, code: array.array(code, content))


def setpoint_from_message(message: MultiDOFJointTrajectory) -> Setpoint:
    """A message that lacks a part gives NaN, which the guard refuses."""
    if not (message.points and message.points[0].transforms and message.points[0].accelerations):
        return Setpoint(np.full(2, np.nan), math.nan, math.nan)
    pose, push = message.points[0].transforms[0], message.points[0].accelerations[0]
    climb_mps = message.points[0].velocities[0].linear.z if message.points[0].velocities else 0.0
    return Setpoint(vector_of(push.linear)[:2], pose.translation.z, yaw_of(rotation_of(pose.rotation)), climb_mps)
