import pytest

from synfly_ros.harness.local_graph import parameter_arguments, private_arguments
from synfly_ros.runtime.node import ros_context


@pytest.fixture
def graph(stack):
    """Starts rclpy in a namespace of its own, and returns the ROS arguments that join it."""

    def start(*extra, **parameters):
        arguments = [*private_arguments(), *parameter_arguments({"use_sim_time": True} | parameters), *extra]
        stack.enter_context(ros_context(arguments))
        return arguments

    return start
