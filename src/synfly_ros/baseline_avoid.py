"""`avoid` with `blind` or `oracle` in place of its network, for `synfly fly --ros`.

It is a module of its own, so that no parameter can make the real node fly blind.
"""

import sys

from sensor_msgs.msg import Image

from genesis_perception.baselines import BASELINES, Oracle
from synfly_io.image_messages import pixels_from_message
from synfly_ros.avoid import AvoidNode
from synfly_ros.node import NEWEST, run_node


def _node(name: str, speed_cap_mps: float) -> AvoidNode:
    perception = BASELINES[name](speed_cap_mps)
    node = AvoidNode(perception)
    if isinstance(perception, Oracle):
        node.create_subscription(
            Image, "depth", lambda depth: setattr(perception, "depth_m", pixels_from_message(depth)), NEWEST
        )
    return node


if __name__ == "__main__":
    run_node(lambda: _node(sys.argv[1], float(sys.argv[2])), sys.argv[3:])
