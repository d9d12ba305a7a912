"""Builds the messages that synfly publishes or records, as rclpy's types or as rosbags'."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import quaternion_from_rotation
from synfly_core.state import VehicleState

WORLD_FRAME, BODY_FRAME, CAMERA_FRAME = "odom", "base_link", "camera_optical"


class MessageBuilder:
    """`constructor` finds a type by its full name. `sequence` wraps bytes of a typecode as that library wants them."""

    def __init__(self, constructor: Callable[[str], Callable[..., Any]], sequence: Callable[[bytes, str], Any]) -> None:
        self._constructor, self._sequence = constructor, sequence

    def new(self, kind: str, **fields: Any) -> Any:
        """`kind` is as in `std_msgs/Bool`."""
        return self._constructor(kind.replace("/", "/msg/"))(**fields)

    def stamp(self, time_s: float) -> Any:
        seconds, nanoseconds = divmod(round(time_s * 1e9), 10**9)
        return self.new("builtin_interfaces/Time", sec=seconds, nanosec=nanoseconds)

    def header(self, time_s: float, frame: str) -> Any:
        return self.new("std_msgs/Header", stamp=self.stamp(time_s), frame_id=frame)

    def vector(self, values: Array, kind: str = "geometry_msgs/Vector3") -> Any:
        x, y, z = (*map(float, values), 0.0)[:3]
        return self.new(kind, x=x, y=y, z=z)

    def point(self, values: Array) -> Any:
        return self.vector(values, "geometry_msgs/Point")

    def pose(self, header: Any, position_m: Array, yaw_rad: float = 0.0) -> Any:
        pose = self.new("geometry_msgs/Pose", position=self.point(position_m), orientation=self._turn(yaw_rad))
        return self.new("geometry_msgs/PoseStamped", header=header, pose=pose)

    def image(self, header: Any, pixels: Array) -> Any:
        """`rgb8` from uint8 (height, width, 3), and `mono8` or `32FC1` from uint8 or float32 (height, width)."""
        height, width = pixels.shape[:2]
        shape = {"height": height, "width": width, "step": pixels.nbytes // height}
        encoding = "rgb8" if pixels.ndim == 3 else "mono8" if pixels.dtype == np.uint8 else "32FC1"
        data = self._sequence(pixels.tobytes(), "B")
        return self.new("sensor_msgs/Image", header=header, encoding=encoding, data=data, **shape)

    def path(self, header: Any, places_m: Array) -> Any:
        return self.new("nav_msgs/Path", header=header, poses=[self.pose(header, place_m) for place_m in places_m])

    def cloud(self, header: Any, points_m: Array) -> Any:
        """Points (n, 3) as float32 x, y and z."""
        float32 = 7
        fields = [
            self.new("sensor_msgs/PointField", name=name, offset=4 * index, datatype=float32, count=1)
            for index, name in enumerate("xyz")
        ]
        data = self._sequence(points_m.astype("<f4").tobytes(), "B")
        shape = {"height": 1, "width": len(points_m), "point_step": 12, "row_step": len(data)}
        return self.new("sensor_msgs/PointCloud2", header=header, fields=fields, data=data, is_dense=True, **shape)

    def camera_info(self, header: Any, camera: Camera) -> Any:
        return self.new(
            "sensor_msgs/CameraInfo",
            header=header,
            width=camera.width,
            height=camera.height,
            distortion_model="equidistant" if camera.fisheye else "plumb_bob",
            d=self._sequence(np.array(camera.distortion or (0.0,) * 5).tobytes(), "d"),
            k=camera.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.hstack([camera.matrix, np.zeros((3, 1))]).ravel(),
        )

    def odometry(self, state: VehicleState) -> Any:
        """Its twist is in the body frame, as the standard has it."""
        message = self.new(
            "nav_msgs/Odometry", header=self.header(state.time_s, WORLD_FRAME), child_frame_id=BODY_FRAME
        )
        pose, turn = message.pose.pose, message.pose.pose.orientation
        pose.position, (turn.x, turn.y, turn.z, turn.w) = (
            self.point(state.position_m),
            quaternion_from_rotation(state.world_from_body),
        )
        message.twist.twist.linear = self.vector(state.velocity_world_mps @ state.world_from_body)
        return message

    def imu(self, time_s: float, specific_force_mps2: Array) -> Any:
        return self.new(
            "sensor_msgs/Imu",
            header=self.header(time_s, BODY_FRAME),
            linear_acceleration=self.vector(specific_force_mps2),
        )

    def acceleration(self, header: Any, acceleration_mps2: Array) -> Any:
        return self.new(
            "geometry_msgs/AccelStamped",
            header=header,
            accel=self.new("geometry_msgs/Accel", linear=self.vector(acceleration_mps2)),
        )

    def setpoint(
        self, header: Any, acceleration_mps2: Array, position_m: Array, yaw_rad: float, climb_mps: float = 0.0
    ) -> Any:
        pose = self.new("geometry_msgs/Transform", translation=self.vector(position_m), rotation=self._turn(yaw_rad))
        push = self.new("geometry_msgs/Twist", linear=self.vector(acceleration_mps2))
        climb = self.new("geometry_msgs/Twist", linear=self.new("geometry_msgs/Vector3", z=float(climb_mps)))
        step = self.new(
            "trajectory_msgs/MultiDOFJointTrajectoryPoint",
            transforms=[pose],
            velocities=[climb] if climb_mps else [],
            accelerations=[push],
        )
        return self.new(
            "trajectory_msgs/MultiDOFJointTrajectory", header=header, joint_names=[BODY_FRAME], points=[step]
        )

    def diagnostics(self, time_s: float, name: str, level: Any, text: str, values: Mapping[str, object]) -> Any:
        pairs = [self.new("diagnostic_msgs/KeyValue", key=key, value=str(value)) for key, value in values.items()]
        status = self.new(
            "diagnostic_msgs/DiagnosticStatus", level=level, name=name, message=text, hardware_id="synfly", values=pairs
        )
        return self.new("diagnostic_msgs/DiagnosticArray", header=self.header(time_s, ""), status=[status])

    def _turn(self, yaw_rad: float) -> Any:
        return self.new("geometry_msgs/Quaternion", z=math.sin(yaw_rad / 2), w=math.cos(yaw_rad / 2))
