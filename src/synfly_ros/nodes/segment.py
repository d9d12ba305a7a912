"""The `segment` node."""

from typing import Any

import cv2
import numpy as np
from sensor_msgs.msg import Image

from genesis_perception.segmentation.segmenter import TASK, Segmenter
from synfly_core import Array
from synfly_ros.nodes.viewer import ViewerNode, model_for
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import OK, RELIABLE
from synfly_ros.runtime.parameters import SegmentParameters
from synfly_sim.look import class_colours


class SegmentNode(ViewerNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("segment", **options)
        settings = self.read_parameters(SegmentParameters)
        self._segmenter = Segmenter.load(model_for(TASK, settings.segmenter_model, settings.model), settings.provider)
        self._colours = (255 * class_colours(len(self._segmenter.classes))).astype(np.uint8)
        self._classes = self.create_publisher(Image, "segmentation", RELIABLE)
        self.watch(settings)

    def look(self, message: Any, image_rgb: Array) -> None:
        classes = self._segmenter.segment(image_rgb)
        self._classes.publish(messages.image(message.header, classes))
        if self.debug_image.get_subscription_count():
            self.debug_image.publish(
                messages.image(message.header, cv2.addWeighted(image_rgb, 0.5, self._colours[classes], 0.5, 0))
            )
        names = {f"class {index}": name for index, name in enumerate(self._segmenter.classes)}
        self.report(OK, "segmenting", {"provider": self._segmenter.provider} | names)
