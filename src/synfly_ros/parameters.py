"""The nodes' parameters. config/synfly.yaml explains each one."""

from typing import Literal

from pydantic import Field

from genesis_perception import Vehicle
from motion_primitives import GuardSettings, PilotSettings
from synfly_core.yaml_file import Settings
from synfly_io.motion_messages import TwistFrame
from synfly_sim import Style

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
    stand_in: Literal["", "px4", "ardupilot"] = ""
    stand_in_port: int = Field(default=14540, gt=0, lt=65536)
    odometry_source: OdometrySource = "controller"
    estimator_yaw_deg: float = 70.0
    estimator_origin_m: tuple[float, float, float] = (3.0, -4.0, 0.8)


# The nodes share one file, so each passes over the others' keys, and only a key of none is a mistake.
KNOWN = frozenset(name for kind in (AvoidParameters, AutopilotParameters, SimParameters) for name in kind.model_fields)
