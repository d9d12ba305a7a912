"""`avoid` with `blind` or `oracle` in place of its network, for `synfly fly --ros`.

It is a module of its own, so that no parameter can make the real node fly blind.
"""

import sys

from genesis_perception.collision.baselines import BASELINES, Oracle
from synfly_ros.nodes.avoid import AvoidNode
from synfly_ros.runtime.node import run_node


def _node(name: str, speed_cap_mps: float) -> AvoidNode:
    perception = BASELINES[name](speed_cap_mps)
    node = AvoidNode(perception)
    if isinstance(perception, Oracle):
        node.subscribe_to_depth()
    return node


if __name__ == "__main__":
    run_node(lambda: _node(sys.argv[1], float(sys.argv[2])), sys.argv[3:])
