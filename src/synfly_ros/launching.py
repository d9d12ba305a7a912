"""What the launch files share, so that they hold only arguments and nodes."""

from pathlib import Path
from typing import Any, get_origin

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from pydantic import TypeAdapter

from synfly_core import InputError
from synfly_core.resources import shipped
from synfly_ros.parameters import AutopilotParameters, AvoidParameters

_TOPICS = ("image", "camera_info", "odometry", "imu", "goal_pose", "path")
_FIELDS = AvoidParameters.model_fields | AutopilotParameters.model_fields


def parameter(name: str, description: str, default: str | None = "") -> DeclareLaunchArgument:
    """An argument that overrides the parameter file unless it is left empty. A `default` of None makes it required."""
    return DeclareLaunchArgument(name, default_value=default, description=description)


def launch_nodes(nodes: list[str], parameters: list[DeclareLaunchArgument]) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        for argument in parameters:
            if argument.default_value is None and not given[argument.name]:
                raise InputError(f"{argument.name} is required")
        if not Path(given["params_file"]).is_file():  # launch_ros would only warn, and fly on the defaults
            raise InputError(f"params_file: no such file: {given['params_file']}")
        overrides: dict[str, Any] = {
            name: _typed(name, text) for name, text in given.items() if name in _FIELDS and text
        }
        overrides["use_sim_time"] = TypeAdapter(bool).validate_python(given["use_sim_time"])
        return [
            Node(
                package="synfly",
                executable=name,
                namespace=given["namespace"],
                output="screen",
                parameters=[given["params_file"], overrides],
                remappings=[(topic, given[topic]) for topic in _TOPICS],
                # The last node is the last guard: it outlives the others, and they do not outlive it.
                on_exit=Shutdown() if name == nodes[-1] else None,
            )
            for name in nodes
        ]

    return LaunchDescription(
        [
            *parameters,
            DeclareLaunchArgument(
                "params_file", default_value=str(shipped("config") / "synfly.yaml"), description="Parameters."
            ),
            DeclareLaunchArgument("namespace", default_value="", description="For the nodes and their topics."),
            DeclareLaunchArgument("use_sim_time", default_value="false", description="Follow /clock."),
            *(
                DeclareLaunchArgument(topic, default_value=topic, description=f"The topic to use as {topic}.")
                for topic in _TOPICS
            ),
            OpaqueFunction(function=start),
        ]
    )


def _typed(name: str, text: str) -> Any:
    """Any parameter can be an argument. The node checks its value; only a list's numbers must be made alike here."""
    if get_origin(_FIELDS[name].annotation) is tuple:
        return [float(part) for part in text.strip("[]() ").split(",")]
    return ParameterValue(text, value_type=str)
