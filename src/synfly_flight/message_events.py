"""ROS messages as the stack's events. The `avoid` node and a replay both come through here, so they answer alike."""

import math
from typing import Any

import numpy as np

from genesis_perception.collision.perception import Perception
from synfly_core import Array, Camera, InputError
from synfly_core.frames import yaw_of
from synfly_flight import events
from synfly_flight.settings import StackSettings
from synfly_io.depth import DepthImage, optical_pose
from synfly_io.image_messages import depth_from_message, rgb_from_message
from synfly_io.motion_messages import child_frame_of, frame_of, rotation_of, state_from_odometry, time_of, vector_of


def event_of(topic: str, now_s: float, message: Any, settings: StackSettings) -> events.Event | None:
    """`topic` is the `avoid` node's name for an input. A message that holds nothing gives None."""
    match topic:
        case "odometry":
            state = state_from_odometry(message, now_s, settings.twist_frame)
            return events.Odometry(now_s, state, frame_of(message), child_frame_of(message))
        case "imu":
            if message.linear_acceleration_covariance[0] == -1:  # which marks a reading that is not there
                return None
            return events.Imu(now_s, time_of(message, now_s), vector_of(message.linear_acceleration))
        case "engaged":
            return events.Engaged(now_s, message.data)
        case "goal_pose" | "path":
            return _goal_of(now_s, message, settings.follow_distance_m)
    raise ValueError(f"the flight stack has no input '{topic}'")


def depth_of(now_s: float, message: Any, camera: Camera | None, settings: StackSettings) -> events.Depth | None:
    """An image that is not depth gives None, and the stack then reports that depth is missing."""
    try:
        depth_m = depth_from_message(message)
    except InputError:
        return None
    return events.Depth(now_s, DepthImage(time_of(message, now_s), depth_m, camera, optical_pose(settings.depth_pose)))


def arrival_of(now_s: float, image: Any) -> events.FrameArrived:
    """Only the stamp is read, since decoding belongs with the slow step."""
    return events.FrameArrived(now_s, time_of(image, now_s))


def picture_of(message: Any, camera: Camera | str, perception: Perception) -> Array | str:
    """A JPEG is decoded no finer than the perception will sample it. Text says why there is no picture."""
    try:
        return rgb_from_message(
            message, perception.settings.useful_width(camera) if isinstance(camera, Camera) else math.inf
        )
    except Exception as error:  # no frame may end the node
        return str(error)


def _goal_of(now_s: float, goal: Any, follow_distance_m: float) -> events.Goal | events.FollowGoal:
    poses = getattr(goal, "poses", [goal])  # a Path, or a PoseStamped
    waypoints_m = np.array([vector_of(part.pose.position) for part in poses])
    time_s = time_of(goal, 0.0) or None
    frames = frozenset(frame_of(part) for part in (goal, *poses))
    if follow_distance_m and hasattr(goal, "pose"):
        yaw_rad = yaw_of(rotation_of(goal.pose.orientation))
        return events.FollowGoal(now_s, waypoints_m[0], yaw_rad, follow_distance_m, time_s, frames)
    return events.Goal(now_s, waypoints_m, time_s, frames)
