"""The nodes' parameters. config/synfly.yaml explains each one."""

from typing import Literal

from pydantic import Field

from genesis_perception import Vehicle
from motion_primitives import GuardSettings, PilotSettings
from synfly_core.yaml_file import Settings
from synfly_io.motion_messages import TwistFrame
from synfly_sim import Style

STAND_IN_PORT = 24540  # not a port that a real controller is likely to be forwarded to
OdometrySource = Literal["controller", "estimator"]


class _Shared(Settings):
    passive: bool = False
    twist_frame: TwistFrame = "auto"


class AvoidParameters(_Shared, PilotSettings, Vehicle):
    model: str = ""
    provider: Literal["auto", "tensorrt", "cuda", "cpu"] = "auto"
    camera_file: str = ""
    rectified: bool = False
    flying_height_m: float = Field(default=1.5, gt=0)


class AutopilotParameters(_Shared, GuardSettings):
    link: str = "udpin:127.0.0.1:14540"
    baud: int = Field(default=921600, gt=0)
    odometry_source: OdometrySource = "controller"
    px4_namespace: str = "/fmu"
    px4_offboard_loss_s: float = Field(default=0.0, ge=0)


class SimParameters(GuardSettings, Vehicle):
    world: str = "forest"
    seed: int = Field(default=0, ge=0)
    style: Style = Style.RANDOMISED
    image_size: tuple[int, int] = (320, 240)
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
SCHEMAS = AvoidParameters, AutopilotParameters, SimParameters, GazeboCameraParameters
FIELDS = {name: field for schema in SCHEMAS for name, field in schema.model_fields.items()}
KNOWN = frozenset(FIELDS)
