"""A node's camera: raw or compressed images, and their calibration from a file or from `camera_info`."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from synfly_core import Camera, InputError
from synfly_io.image_messages import camera_from_message
from synfly_ros.node import NEWEST, SynflyNode

_RAW_FRESH_S = 1.0


def compressed_topic(node: SynflyNode) -> str:
    """It follows a remapping of `image`, as image_transport's does, unless it has one of its own."""
    own = node.resolve_topic_name("image/compressed")
    remapped = own != node.resolve_topic_name("image/compressed", only_expand=True)
    return str(own if remapped else node.resolve_topic_name("image") + "/compressed")


class CameraInput:
    def __init__(
        self, node: SynflyNode, camera_file: str, rectified: bool, on_image: Callable[[Image | CompressedImage], None]
    ) -> None:
        self._on_image, self._rectified, self._raw_s = on_image, rectified, -math.inf
        self.camera: Camera | str = "no camera_info has come, and no camera_file is set"  # text says why not
        if camera_file and rectified:
            raise InputError(
                "camera_file describes raw images: use those, or take rectified ones with their camera_info"
            )
        if camera_file:
            self.camera = Camera.load(Path(camera_file).expanduser())
        else:
            node.create_subscription(CameraInfo, "camera_info", self._on_info, NEWEST)
        node.create_subscription(Image, "image", self._on_raw, NEWEST)
        node.create_subscription(CompressedImage, compressed_topic(node), self._on_compressed, NEWEST)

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
