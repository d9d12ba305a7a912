"""The options of the commands that read recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from synfly.commands.options import positive
from synfly_core.numbers import numbers

if TYPE_CHECKING:
    from synfly_core import Camera
    from synfly_flight import StackSettings

_PANEL = "Topics: found by type unless named; `none` does without"
Topic = Annotated[str, typer.Option(metavar="TOPIC", rich_help_panel=_PANEL, show_default=False)]
CameraFile = Annotated[Path | None, typer.Option(help="A calibration, in place of the recording's own.")]
ParamsFile = Annotated[
    Path | None, typer.Option(help="The avoid node's parameters: the camera's mount, the cap, the radius.")
]
FieldOfView = Annotated[
    float, typer.Option(min=10, max=170, callback=positive, help="Without a calibration: the lens's width in degrees.")
]
DepthCamera = Annotated[Path | None, typer.Option(help="The depth camera's calibration.")]
DepthPose = Annotated[
    str,
    typer.Option(metavar="X,Y,Z,ROLL,PITCH,YAW", help="From the colour camera: metres forward, left and up; degrees."),
]
DepthOffset = Annotated[float | None, typer.Option(help="Seconds to add to the depth's stamps.")]


def depth_options(camera: Path | None, pose: str, offset_s: float | None) -> Any:
    from synfly_core import Camera
    from synfly_io.bag_depth import DepthOptions

    return DepthOptions(
        Camera.load(camera) if camera else None,
        numbers("--depth-pose", pose, "X,Y,Z,ROLL,PITCH,YAW") if pose else None,
        offset_s,
    )


def avoid_parameters(path: Path | None, camera: Path | None) -> "tuple[dict[str, Any], Camera | None]":
    """Those of a ROS parameter file that the flight stack takes, and the calibration that it or `camera` names."""
    from synfly_core import Camera
    from synfly_flight import StackSettings
    from synfly_ros.runtime.parameter_sources import offline_parameters
    from synfly_ros.runtime.parameters import check_names

    given = offline_parameters(path, "avoid") if path else {}
    check_names(given)
    camera = camera or given.get("camera_file")
    parameters = {name: given[name] for name in StackSettings.model_fields if name in given}
    return parameters, Camera.load(Path(camera).expanduser()) if camera else None


def mounted_camera(path: Path | None, camera: Path | None) -> "tuple[Camera | None, StackSettings]":
    """The calibration, and the vehicle with the camera's mount."""
    from synfly_core.yaml_file import validated
    from synfly_flight import StackSettings

    parameters, calibration = avoid_parameters(path, camera)
    return calibration, validated(StackSettings, parameters, "parameter")
