"""The avoider, fed with ROS messages. The `avoid` node and a replay both drive it, so they answer alike."""

import math
from dataclasses import replace
from typing import Any

from pydantic import Field

from genesis_perception.avoider import Avoider
from genesis_perception.goal_input import GoalInput
from genesis_perception.predictor import Perception
from genesis_perception.warp import useful_width
from motion_primitives import Command, Fault, PilotSettings, Sight
from synfly_core import Array, Camera
from synfly_core.vehicle import Vehicle
from synfly_io.image_messages import rgb_from_message
from synfly_io.motion_messages import TwistFrame, frame_of, state_from_odometry, time_of, vector_of


class AvoiderSettings(PilotSettings, Vehicle):
    twist_frame: TwistFrame = "auto"
    rectified: bool = False
    flying_height_m: float = Field(default=1.5, gt=0)
    follow_distance_m: float = Field(
        default=0.0, ge=0, le=100
    )  # above 0, goals are those of `detect` following a drone


class MessageAvoider:
    def __init__(self, perception: Perception, settings: AvoiderSettings) -> None:
        perception.settings.check_height(settings.flying_height_m)
        self.avoider, self._twist_frame = Avoider(perception, settings, settings), settings.twist_frame
        self.pilot, self.goals = self.avoider.pilot, GoalInput(self.avoider.pilot, settings.follow_distance_m)

    def take(self, role: str, now_s: float, message: Any) -> None:
        """A message of `odometry`, `imu`, `engaged`, `goal_pose` or `path`."""
        if role == "odometry":
            self.pilot.observe_odometry(now_s, state_from_odometry(message, now_s, self._twist_frame))
            self.goals.on_world_frame(now_s, frame_of(message))
        elif role == "imu":
            if message.linear_acceleration_covariance[0] != -1:  # which marks a reading that is not there
                self.pilot.history.add_imu(time_of(message, now_s), vector_of(message.linear_acceleration))
        elif role == "engaged":
            self.goals.on_engaged(now_s, message.data)
        else:
            self.goals.on_goal(now_s, message)

    def look(self, sight: Sight, picture: Array | str, camera: Camera | str) -> Sight:
        """Text in place of the picture or the camera says why there is none."""
        if isinstance(picture, str):
            return replace(sight, fault=Fault.IMAGE_UNDECODABLE, detail=picture)
        if isinstance(camera, str):
            return replace(sight, fault=Fault.UNCALIBRATED, detail=camera)
        return self.avoider.look(sight, picture, camera)

    def reason(self, now_s: float, command: Command) -> str:
        """Every present fault, or else the command's own reason."""
        return "; ".join(fault.explained(detail) for fault, detail in self.pilot.faults(now_s)) or command.reason


def picture_of(message: Any, only_for: Camera | str = "") -> Array | str:
    """Given its camera, a JPEG is decoded no finer than the warp will sample it."""
    try:
        return rgb_from_message(message, useful_width(only_for) if isinstance(only_for, Camera) else math.inf)
    except Exception as error:  # no frame may end the node
        return str(error)
