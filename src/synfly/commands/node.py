"""`synfly node`."""

from enum import Enum
from importlib import import_module
from typing import Annotated

import typer

from synfly.commands.options import require_ros


class Name(str, Enum):
    AVOID = "avoid"
    AUTOPILOT = "autopilot"
    DETECT = "detect"
    SEGMENT = "segment"
    SIM = "sim"
    SITL = "sitl"
    GAZEBO_CAMERA = "gazebo_camera"


def node(context: typer.Context, name: Annotated[Name, typer.Argument(help="Which node.")]) -> None:
    """Run a node, as `ros2 run` does. ROS arguments follow its name.

    Example: synfly node avoid --ros-args -r image:=/camera/image_raw -p speed_cap_mps:=1.5
    """
    require_ros()
    if name is Name.SITL:
        from synfly.flights.sitl import run_sitl

        run_sitl(context.args)
    else:
        from synfly_ros.runtime.node import run_node

        module = import_module(f"synfly_ros.nodes.{name.value}")
        run_node(getattr(module, f"{name.value.title().replace('_', '')}Node"), context.args)
