"""`avoid` with `blind` or `oracle` in place of its network, for `synfly fly --ros`.

It is a module of its own, so that no parameter can make the real node fly blind.
"""

import sys

from genesis_perception.collision.baselines import BASELINES
from synfly_ros.nodes.avoid import AvoidNode
from synfly_ros.runtime.node import run_node

if __name__ == "__main__":
    run_node(lambda: AvoidNode(BASELINES[sys.argv[1]](float(sys.argv[2]))), sys.argv[3:])
