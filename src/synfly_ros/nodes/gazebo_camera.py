"""The `gazebo_camera` node: the clock and a camera of a Gazebo that the user runs, as ROS topics."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from synfly_core import Camera
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import RELIABLE, SynflyNode
from synfly_ros.runtime.parameters import GazeboCameraParameters
from synfly_sim.gazebo.records import pixels_of
from synfly_sim.gazebo.server import gazebo

_POLL_S = 0.004


class GazeboCameraNode(SynflyNode):
    """The calibration comes from the field of view, since Gazebo can publish intrinsics that do not match it."""

    def __init__(self, **options: Any) -> None:
        super().__init__("gazebo_camera", **options)
        settings, self._resources = self.read_parameters(GazeboCameraParameters), ExitStack()
        self._fov_deg = settings.gz_fov_deg
        self._session = self._resources.enter_context(
            gazebo(None, {"/clock": "Clock", settings.gz_image_topic: "Image"})
        )
        self._ticks = self.create_publisher(Clock, "/clock", RELIABLE)
        self._image = self.create_publisher(Image, "image", 2)
        self._info = self.create_publisher(CameraInfo, "camera_info", RELIABLE)
        self.every(_POLL_S, self._forward)

    def stop(self) -> None:
        self._resources.close()

    def _forward(self) -> None:
        newest = {record["topic"] == "/clock": record for record in self._session.waiting()}
        if clock := newest.get(True):
            self._ticks.publish(Clock(clock=messages.stamp(clock["time_s"])))
        if image := newest.get(False):
            header, pixels = Header(stamp=messages.stamp(image["time_s"]), frame_id="camera_optical"), pixels_of(image)
            camera = Camera.from_fov(image["width"], image["height"], self._fov_deg)
            self._info.publish(messages.camera_info(header, camera))
            self._image.publish(messages.image(header, np.broadcast_to(pixels[..., :3], (*pixels.shape[:2], 3))))
