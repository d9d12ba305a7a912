"""The nodes' parameters. config/synfly.yaml explains each one."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from mav_detector.spotter import SpotterSettings
from synfly_core import InputError
from synfly_core.style import Style
from synfly_core.vehicle import Vehicle
from synfly_core.yaml_file import Settings
from synfly_flight import GuardSettings, StackSettings
from synfly_flight.safety.supervisor import OdometrySource, SupervisorSettings
from synfly_io.motion_messages import TwistFrame

STAND_IN_PORT = 24540  # not a port that a real controller is likely to be forwarded to
_SimulatedSide = Annotated[int, Field(le=1920)]


class CameraParameters(Settings):
    """Of every node that runs a network on the camera's images."""

    model: str = ""
    provider: Literal["auto", "tensorrt", "cuda", "cpu"] = "auto"
    camera_file: str = ""
    rectified: bool = False


class AvoidParameters(StackSettings, CameraParameters):
    passive: bool = False


class DetectParameters(SpotterSettings, CameraParameters):
    detector_model: str = ""
    twist_frame: TwistFrame = "auto"


class SegmentParameters(CameraParameters):
    segmenter_model: str = ""


class AutopilotParameters(SupervisorSettings):
    twist_frame: TwistFrame = "auto"
    link: str = "udpin:127.0.0.1:14540"
    baud: int = Field(default=921600, gt=0)
    px4_namespace: str = "/fmu"
    px4_offboard_loss_s: float = Field(default=0.0, ge=0)


class SimParameters(GuardSettings, Vehicle):
    world: str = "forest"
    use_depth: bool = False
    seed: int = Field(default=0, ge=0)
    style: Style = Style.RANDOMISED
    image_size: tuple[_SimulatedSide, _SimulatedSide] = (320, 240)
    gazebo: bool = False
    window: bool = False
    real_time_factor: float = Field(default=1.0, gt=0)
    start: str = ""
    goal: str = ""
    out: str = ""
    stand_in: Literal["", "px4", "ardupilot"] = ""
    stand_in_port: int = Field(default=STAND_IN_PORT, gt=0, lt=65536)
    odometry_source: OdometrySource = "controller"
    estimator_yaw_deg: float = 70.0
    estimator_origin_m: tuple[float, float, float] = (3.0, -4.0, 0.8)


class GazeboCameraParameters(Settings):
    gz_image_topic: str = "/camera"
    gz_fov_deg: float = Field(default=90.0, ge=20, le=170)


# The nodes share one file, so each passes over the others' keys, and only a key of none is a mistake.
SCHEMAS: dict[str, type[Settings]] = {
    "avoid": AvoidParameters,
    "autopilot": AutopilotParameters,
    "detect": DetectParameters,
    "segment": SegmentParameters,
    "sim": SimParameters,
    "gazebo_camera": GazeboCameraParameters,
}
FIELDS = {name: field for schema in SCHEMAS.values() for name, field in schema.model_fields.items()}
KNOWN = frozenset(FIELDS)
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")


def check_names(names: Iterable[str]) -> None:
    for name in map(str, names):
        if name not in KNOWN and not name.startswith(_ROS_OWN):
            hint = "".join(f": did you mean {near}?" for near in difflib.get_close_matches(name, KNOWN, 1))
            raise InputError(f"unknown parameter '{name}'{hint}")
