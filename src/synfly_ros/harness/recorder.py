"""Listens to a simulated flight's topics, and joins what `avoid` said of each picture."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import AccelStamped
from nav_msgs.msg import Path
from rclpy.time import Time
from sensor_msgs.msg import Image, PointCloud2

from synfly_core import Array
from synfly_io.image_messages import pixels_from_message
from synfly_io.motion_messages import vector_of
from synfly_ros.runtime.node import ERROR, RELIABLE, SynflyNode
from synfly_sim.simulator import Picture

_PENDING = 30


class Recorder(SynflyNode):
    """Calls `on_answer` with the picture, its probabilities, the commanded acceleration, the mode and the reason.

    `points_m` and `route_m` are the last map and plan, and `mode` is the last that was heard.
    """

    def __init__(self, on_answer: Callable[[Picture, Array, Array, str, str], None]) -> None:
        super().__init__("recorder")
        self._on_answer = on_answer
        self._parts: OrderedDict[int, dict[str, Any]] = OrderedDict()
        self._status = {"mode": "waiting", "reason": "starting"}
        self._faults: dict[str, list[str]] = {}  # by node
        self.points_m = self.route_m = np.zeros((0, 3))
        self.create_subscription(PointCloud2, "local_map", self._on_map, 1)
        self.create_subscription(Path, "plan", self._on_plan, 1)
        self.create_subscription(Image, "collision_probability", self._on_grid, RELIABLE)
        self.create_subscription(AccelStamped, "cmd_accel", self._on_command, RELIABLE)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, RELIABLE)

    @property
    def faults(self) -> list[str]:
        """What `avoid` and `autopilot` are braking for now."""
        return [fault for faults in self._faults.values() for fault in faults]

    @property
    def mode(self) -> str:
        return self._status["mode"]

    def _on_map(self, message: PointCloud2) -> None:
        self.points_m = np.frombuffer(message.data, "<f4").reshape(-1, 3)

    def _on_plan(self, message: Path) -> None:
        self.route_m = np.reshape([vector_of(step.pose.position) for step in message.poses], (-1, 3))

    def on_picture(self, stamp_ns: int, picture: Picture) -> None:
        self._parts[stamp_ns] = {"picture": picture}
        if len(self._parts) > _PENDING:
            self._parts.popitem(last=False)

    def _on_grid(self, message: Image) -> None:
        self._join(message, "grid", pixels_from_message(message).ravel())

    def _on_command(self, message: AccelStamped) -> None:
        self._join(message, "command", vector_of(message.accel.linear)[:2])

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name.endswith("/avoid"):
                self._status = {pair.key: pair.value for pair in status.values}
                self._faults["avoid"] = list(filter(None, self._status.get("faults", "").split(", ")))
            elif status.name.endswith("/autopilot"):
                self._faults["autopilot"] = [status.message] if status.level == ERROR else []

    def _join(self, message: Any, name: str, value: Array) -> None:
        stamp_ns = Time.from_msg(message.header.stamp).nanoseconds
        parts = self._parts.get(stamp_ns, {})
        parts[name] = value
        if len(parts) == 3:
            del self._parts[stamp_ns]
            self._on_answer(
                parts["picture"], parts["grid"], parts["command"], self._status["mode"], self._status["reason"]
            )
