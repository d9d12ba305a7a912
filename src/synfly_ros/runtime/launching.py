"""What the launch files share, so that they hold only arguments and nodes."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, get_origin

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.logging import launch_config
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from pydantic import TypeAdapter

from synfly_core.numbers import numbers
from synfly_ros.harness.local_graph import free_port, loopback, transport_profile
from synfly_ros.runtime.launch_arguments import Arguments, Parameter, layers
from synfly_ros.runtime.parameters import FIELDS

_TOPICS = ("image", "camera_info", "odometry", "imu", "goal_pose", "path", "depth", "depth/camera_info")


def launch_nodes(nodes: list[str], parameters: list[Parameter]) -> LaunchDescription:
    """The last node outlives the others, and they do not outlive it."""
    return _description(parameters, lambda given: _nodes(given, parameters, nodes, {}))


def launch_simulation(parameters: list[Parameter]) -> LaunchDescription:
    """Our Gazebo behind the stand-in controller; or, given a `link`, the camera of the user's own simulator."""

    def start(given: Arguments) -> list[Any]:
        fixed: dict[str, Any] = {"use_sim_time": True}
        if given["link"]:
            return _nodes(given, parameters, ["gazebo_camera", "avoid", "autopilot"], fixed)
        port = free_port()
        fixed |= {"gazebo": True, "stand_in_port": port, "link": f"udpin:127.0.0.1:{port}"}
        report = Parameter("out", "", str(Path(launch_config.log_dir) / "flight"))
        return _nodes(given, [*parameters, report], ["avoid", "autopilot", "sitl"], fixed)

    return _description(parameters, lambda given: [*_environment(loopback()), *start(given)])


def launch_playback(parameters: list[Parameter]) -> LaunchDescription:
    """Only the node's inputs are played: a bag's recorded setpoints must never reach a vehicle."""

    def start(given: Arguments) -> list[Any]:
        nodes = _nodes(given, parameters, ["avoid"], {"use_sim_time": True})
        names = [*(given[_argument(topic)] for topic in _TOPICS), f"{given['image']}/compressed"]
        topics = [str(PurePosixPath("/", given["namespace"], name)) for name in names]
        command = [
            "ros2",
            "bag",
            "play",
            given["bag"],
            "--clock",
            "100",
            "--delay",
            "3",
            "--rate",
            given["rate"] or "1.0",
            "--topics",
            *topics,
        ]
        player = ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown())
        return [*_environment(loopback()), *nodes, player]

    return _description(parameters, start)


def _argument(topic: str) -> str:
    """A launch argument's name cannot hold a slash."""
    return topic.replace("/camera_info", "_info")


def _environment(variables: Mapping[str, str]) -> list[SetEnvironmentVariable]:
    return [SetEnvironmentVariable(*pair) for pair in variables.items()]


def _nodes(given: Arguments, parameters: list[Parameter], names: list[str], fixed: dict[str, Any]) -> list[Node]:
    ranked = [_typed_all(layer) if isinstance(layer, dict) else layer for layer in layers(given, parameters)]
    clock = {"use_sim_time": TypeAdapter(bool).validate_python(given["use_sim_time"])} if given["use_sim_time"] else {}
    return [
        Node(
            package="synfly",
            executable=name,
            namespace=given["namespace"],
            output="screen",
            parameters=[*ranked, *filter(None, [clock | fixed])],
            remappings=[(topic, given[_argument(topic)]) for topic in _TOPICS],
            on_exit=Shutdown() if name == names[-1] else None,
        )
        for name in names
    ]


def _description(parameters: list[Parameter], start: Callable[[Arguments], list[Any]]) -> LaunchDescription:
    def started(context: LaunchContext) -> list[Any]:
        return [*_environment(transport_profile(os.environ)), *start(context.launch_configurations)]

    return LaunchDescription(
        [
            *(DeclareLaunchArgument(one.name, default_value="", description=one.help) for one in parameters),
            DeclareLaunchArgument("params_file", default_value="", description="Parameters, as in config/synfly.yaml."),
            DeclareLaunchArgument("namespace", default_value="", description="For the nodes and their topics."),
            DeclareLaunchArgument("use_sim_time", default_value="", description="Follow /clock."),
            *(
                DeclareLaunchArgument(
                    _argument(topic), default_value=topic, description=f"The topic to use as {topic}."
                )
                for topic in _TOPICS
            ),
            OpaqueFunction(function=started),
        ]
    )


def _typed_all(texts: Arguments) -> dict[str, Any]:
    return {name: _typed(name, text) for name, text in texts.items()}


def _typed(name: str, text: str) -> Any:
    """Any parameter can be an argument. The node checks its value; only a list's numbers must be made alike here."""
    if get_origin(FIELDS[name].annotation) is tuple:
        return list(numbers(name, text, ",".join("N" * len(FIELDS[name].default))))
    return ParameterValue(text, value_type=str)
