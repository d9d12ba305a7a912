"""Listens to a live vehicle for a few seconds, and collects what the checks need."""

import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage, Image

from synfly_io.motion_messages import time_of
from synfly_ros.doctor.checks import Check, Heard, run_checks
from synfly_ros.runtime.camera_input import CameraInput, DepthCameraInput, compressed_topic
from synfly_ros.runtime.node import RELIABLE, STREAM, SynflyNode, ros_context, spinning
from synfly_ros.runtime.parameters import AvoidParameters

_DISCOVERY_S = 3.0


class DoctorNode(SynflyNode):
    def __init__(self) -> None:
        super().__init__("doctor")
        settings = self.read_parameters(AvoidParameters, like="avoid")
        source = CameraInput(self, settings.camera_file, settings.rectified, self._on_image)
        self.heard = Heard(settings, lambda: source.camera)
        if settings.use_depth:
            DepthCameraInput(self, lambda depth, _: setattr(self.heard, "depth", depth))
        self.create_subscription(Odometry, "odometry", self._on_odometry, STREAM)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, RELIABLE)

    def note_publishers(self) -> None:
        names = {"image": self.resolve_topic_name("image"), "odometry": self.resolve_topic_name("odometry")}
        if self.heard.image is not None and hasattr(self.heard.image, "format"):
            names["image"] = compressed_topic(self)
        for role, name in names.items():
            self.heard.topics[role] = name
            self.heard.publishers[role] = [
                (found.node_name, found.qos_profile.reliability.name.lower().replace("_", "-"))
                for found in self.get_publishers_info_by_topic(name)
            ]
        for name, kinds in self.get_topic_names_and_types():
            if self.count_publishers(name):
                self.heard.on_offer.setdefault(kinds[0].rpartition("/")[2].lower(), []).append(name)

    def _note(self, role: str, message: Any) -> None:
        self.heard.times[role].append((self.now_s(), time_of(message, 0.0)))

    def _on_image(self, message: Image | CompressedImage) -> None:
        self._note("image", message)
        self.heard.image = message

    def _on_odometry(self, message: Odometry) -> None:
        self._note("odometry", message)
        self.heard.odometry.append(message)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            namespace, _, name = status.name.rpartition("/")
            if status.hardware_id == "synfly" and namespace == self.get_namespace().rstrip("/"):
                self.heard.nodes[name] = {pair.key: pair.value for pair in status.values} | {"message": status.message}


def examine(seconds: float, arguments: list[str]) -> list[Check]:
    with ros_context(arguments):
        node = DoctorNode()
        with spinning(node) as spin:
            deadline_s = time.monotonic() + _DISCOVERY_S
            while time.monotonic() < deadline_s and not (node.heard.image and node.heard.odometry and node.now_s()):
                spin()
            node.heard.forget()  # what came before the clock did
            deadline_s = time.monotonic() + seconds
            while time.monotonic() < deadline_s:
                spin()
            node.note_publishers()
    return run_checks(node.heard)
