"""A node's camera: raw or compressed images, and their calibration from a file or from `camera_info`."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from synfly_core import Camera, InputError
from synfly_io.image_messages import camera_from_message, is_rectified
from synfly_ros.runtime.node import NEWEST, SynflyNode

_RAW_FRESH_S = 1.0
_QOS_PERIOD_S = 0.5


def compressed_topic(node: SynflyNode) -> str:
    """It follows a remapping of `image`, as image_transport's does, unless it has one of its own."""
    own = node.resolve_topic_name("image/compressed")
    remapped = own != node.resolve_topic_name("image/compressed", only_expand=True)
    return str(own if remapped else node.resolve_topic_name("image") + "/compressed")


class _Frames:
    """Subscribes reliably while every publisher offers that, and otherwise as best effort, which hears them all.

    A frame travels in many pieces. Without repairs, a driver on Fast DDS's defaults can lose nine VGA frames in ten.
    """

    def __init__(self, node: SynflyNode, kind: type, topic: str, take: Callable[[Any], None]) -> None:
        self._node, self._kind, self._topic, self._take = node, kind, topic, take
        self._best_effort = node.create_subscription(kind, topic, self._on_best_effort, NEWEST)
        self._reliable: Any = None
        self._handed_over: Any = None
        node.every(_QOS_PERIOD_S, self._match_publishers)

    def _match_publishers(self) -> None:
        node, name = self._node, self._node.resolve_topic_name(self._topic)
        offered = {found.qos_profile.reliability for found in node.get_publishers_info_by_topic(name)}
        if offered == {ReliabilityPolicy.RELIABLE} and not self._reliable:
            self._reliable = node.create_subscription(self._kind, self._topic, self._on_reliable, 1)
        elif offered - {ReliabilityPolicy.RELIABLE} and self._reliable:
            node.destroy_subscription(self._reliable)
            self._reliable = None
            self._best_effort = self._best_effort or node.create_subscription(
                self._kind, self._topic, self._on_best_effort, NEWEST
            )

    def _on_best_effort(self, message: Any) -> None:
        self._handed_over = message.header.stamp
        self._take(message)

    def _on_reliable(self, message: Any) -> None:
        if self._best_effort:  # it served until now, so that no frame falls between the two
            self._node.destroy_subscription(self._best_effort)
            self._best_effort = None
            if message.header.stamp == self._handed_over:
                return
        self._take(message)


class CameraInput:
    def __init__(
        self, node: SynflyNode, camera_file: str, rectified: bool, on_image: Callable[[Image | CompressedImage], None]
    ) -> None:
        self._on_image, self._raw_s = on_image, -math.inf
        self._rectified = rectified or is_rectified(node.resolve_topic_name("image"))
        self.camera: Camera | str = "no camera_info has come, and no camera_file is set"  # text says why not
        if camera_file and rectified:
            raise InputError(
                "camera_file describes raw images: use those, or take rectified ones with their camera_info"
            )
        if camera_file:
            self.camera = Camera.load(Path(camera_file).expanduser())
        else:
            node.create_subscription(CameraInfo, "camera_info", self._on_info, NEWEST)
        _Frames(node, Image, "image", self._on_raw)
        _Frames(node, CompressedImage, compressed_topic(node), self._on_compressed)

    def _on_info(self, info: CameraInfo) -> None:
        try:
            self.camera = camera_from_message(info, self._rectified)
        except InputError as error:
            self.camera = str(error)

    def _on_raw(self, image: Image) -> None:
        self._raw_s = time.monotonic()
        self._on_image(image)

    def _on_compressed(self, image: CompressedImage) -> None:
        if time.monotonic() - self._raw_s > _RAW_FRESH_S:  # many drivers publish every frame both ways
            self._on_image(image)


class DepthCameraInput:
    """Depth images with their calibration. Without `depth/camera_info` they count as aligned with the colour image."""

    def __init__(self, node: SynflyNode, on_depth: Callable[[Image, Camera | None], None]) -> None:
        self._on_depth, self._calibrated = on_depth, True
        self._camera: Camera | None = None
        node.create_subscription(CameraInfo, "depth/camera_info", self._on_info, NEWEST)
        _Frames(node, Image, "depth", self._take)

    def _on_info(self, info: CameraInfo) -> None:
        try:
            self._camera, self._calibrated = camera_from_message(info), True
        except InputError:
            self._calibrated = False

    def _take(self, depth: Image) -> None:
        if self._calibrated:  # or nobody knows where its readings lie, and depth is reported as missing
            self._on_depth(depth, self._camera)
