"""The guard process's own way to PX4's uXRCE-DDS bridge, which shares no lock with any other node."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from synfly_core import InputError
from synfly_ros.harness.local_graph import without_shared_memory
from synfly_ros.nodes.px4_link import Px4Link
from synfly_ros.runtime.node import ros_context
from synfly_ros.runtime.parameters import AutopilotParameters

_CALLBACKS_A_POLL = 6  # the newest of each of four topics, and the clock


@contextmanager
def bridge_link(settings: AutopilotParameters, clock_s: Callable[[], float], arguments: list[str]) -> Iterator[Px4Link]:
    try:
        types = import_module("px4_msgs.msg")
    except ModuleNotFoundError as error:
        raise InputError("link 'px4_msgs' needs the px4_msgs of your PX4 release, built and sourced") from error
    without_shared_memory(os.environ)
    with ros_context(arguments):
        node = Node("autopilot_bridge", enable_rosout=False, start_parameter_services=False)
        executor = SingleThreadedExecutor()
        executor.add_node(node)

        def take_in() -> None:
            for _ in range(_CALLBACKS_A_POLL):
                executor.spin_once(timeout_sec=0)

        try:
            yield Px4Link(node, clock_s, types, settings.px4_namespace, settings.px4_offboard_loss_s, take_in)
        finally:
            executor.shutdown()
            node.destroy_node()
