"""What `detect` and `segment` share: a network that works on the newest image, and gives way to `avoid`."""

import os
import threading
import time
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CompressedImage, Image

from synfly_core import Array
from synfly_core.model_file import open_model
from synfly_io.image_messages import rgb_from_message
from synfly_ros.runtime.camera_input import CameraInput
from synfly_ros.runtime.newest import NewestOnly
from synfly_ros.runtime.node import ERROR, WARN, SynflyNode
from synfly_ros.runtime.parameters import CameraParameters

_NICENESS = 10
_SILENT_S = 2.0


def model_for(task: str, own: str, shared: str) -> str | None:
    """`model` is `avoid`'s parameter, but one that names a model of this node's task can only be meant for it."""
    path = Path(shared).expanduser()
    return own or (shared if path.is_file() and open_model(path, None)[1].task == task else None)


class ViewerNode(SynflyNode):
    def watch(self, settings: CameraParameters) -> None:
        """Start calling `look`."""
        self._running, self._image_s = threading.Lock(), time.monotonic()
        self._stopped = False
        self._frames = NewestOnly(self._answer)
        self.camera_input = CameraInput(self, settings.camera_file, settings.rectified, self._frames.offer)
        self.debug_image = self.create_publisher(Image, "~/debug_image", 1)
        self.every(_SILENT_S / 2, self._check_images)

    def look(self, message: Any, image_rgb: Array) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        with self._running:
            self._stopped = True
        self._frames.close()

    def _answer(self, message: Image | CompressedImage) -> None:
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(os.nice(0), _NICENESS))  # this thread alone
        with self._running:
            self._image_s = time.monotonic()
            try:
                if not self._stopped:
                    self.look(message, rgb_from_message(message))
            except Exception as error:  # no frame may end the node
                self.report(ERROR, f"the image could not be used: {error}", {})

    def _check_images(self) -> None:
        if time.monotonic() - self._image_s > _SILENT_S:
            self.report(WARN, f"no images on {self.resolve_topic_name('image')}", {})
