"""Builds the messages that the nodes publish, and reads the setpoint."""

import array
import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion, Transform, Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from motion_primitives import Setpoint
from synfly_core import Array, Camera
from synfly_core.frames import quaternion_from_rotation, yaw_of
from synfly_core.state import VehicleState
from synfly_io.motion_messages import rotation_of, vector_of

WORLD_FRAME, BODY_FRAME = "odom", "base_link"


def stamp(time_s: float) -> Time:
    seconds, nanoseconds = divmod(round(time_s * 1e9), 10**9)
    return Time(sec=seconds, nanosec=nanoseconds)


def vector(values: Array) -> Vector3:
    x, y, z = (*map(float, values), 0.0)[:3]
    return Vector3(x=x, y=y, z=z)


def point(values: Array) -> Point:
    x, y, z = map(float, values)
    return Point(x=x, y=y, z=z)


def image_message(header: Header, pixels: Array) -> Image:
    """`rgb8` from uint8 (height, width, 3), or `32FC1` from float32 (height, width)."""
    height, width = pixels.shape[:2]
    message = Image(header=header, height=height, width=width, step=pixels.nbytes // height)
    message.encoding = "rgb8" if pixels.dtype == np.uint8 else "32FC1"
    message.data = array.array("B", pixels.tobytes())  # any other type is checked a byte at a time
    return message


def camera_info_message(header: Header, camera: Camera) -> CameraInfo:
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="equidistant" if camera.fisheye else "plumb_bob",
        d=list(camera.distortion or (0.0,) * 5),
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.hstack([camera.matrix, np.zeros((3, 1))]).ravel(),
    )


def odometry_message(state: VehicleState) -> Odometry:
    """Its twist is in the body frame, as the standard has it."""
    message = Odometry(header=Header(stamp=stamp(state.time_s), frame_id=WORLD_FRAME), child_frame_id=BODY_FRAME)
    x, y, z, w = quaternion_from_rotation(state.world_from_body)
    message.pose.pose.position, message.pose.pose.orientation = point(state.position_m), Quaternion(x=x, y=y, z=z, w=w)
    message.twist.twist.linear = vector(state.velocity_world_mps @ state.world_from_body)
    return message


def setpoint_message(header: Header, setpoint: Setpoint, state: VehicleState) -> MultiDOFJointTrajectory:
    """The position's x and y are the vehicle's own, so a consumer that tracks them is not sent to the origin."""
    turn = Quaternion(z=math.sin(setpoint.yaw_rad / 2), w=math.cos(setpoint.yaw_rad / 2))
    pose = Transform(translation=vector(np.append(state.position_m[:2], setpoint.altitude_m)), rotation=turn)
    push = Twist(linear=vector(setpoint.acceleration_world_mps2))
    step = MultiDOFJointTrajectoryPoint(transforms=[pose], accelerations=[push])
    return MultiDOFJointTrajectory(header=header, joint_names=[BODY_FRAME], points=[step])


def setpoint_from_message(message: MultiDOFJointTrajectory) -> Setpoint:
    """A message that lacks a part gives NaN, which the guard refuses."""
    if not (message.points and message.points[0].transforms and message.points[0].accelerations):
        return Setpoint(np.full(2, np.nan), math.nan, math.nan)
    pose, push = message.points[0].transforms[0], message.points[0].accelerations[0]
    return Setpoint(vector_of(push.linear)[:2], pose.translation.z, yaw_of(rotation_of(pose.rotation)))
