"""Records a simulated flight's topics, as `ros2 bag record` would."""

from functools import partial

from synfly_io.bags import BagWriter
from synfly_ros.runtime.messages import message_type
from synfly_ros.runtime.node import SynflyNode
from synfly_sim.topics import TYPES

_ANSWERS = {
    "engaged": "std_msgs/msg/Bool",
    "cmd_accel": "geometry_msgs/msg/AccelStamped",
    "setpoint": "trajectory_msgs/msg/MultiDOFJointTrajectory",
    "collision_probability": "sensor_msgs/msg/Image",
    "journal": "std_msgs/msg/String",
    "/diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
}


class BagRecorder(SynflyNode):
    def __init__(self, bag: BagWriter) -> None:
        super().__init__("bag_recorder")
        self._bag = bag
        for topic, kind in (TYPES | _ANSWERS).items():
            self.create_subscription(message_type(kind), topic, partial(self._write, topic, kind), 200, raw=True)

    def _write(self, topic: str, kind: str, content: bytes) -> None:
        self._bag.write_raw("/" + topic.lstrip("/"), kind, self.now_s(), content)
