"""All that the flight stack can be told.

Each event's `now_s` is when it reached the stack. A `time_s` is when its content was measured or made.
"""

from dataclasses import dataclass

from synfly_core import Array, Camera
from synfly_core.state import VehicleState
from synfly_flight.sight import Sight
from synfly_io.depth import DepthImage


@dataclass(frozen=True)
class Odometry:
    now_s: float
    state: VehicleState
    world_frame: str = ""
    child_frame: str = ""


@dataclass(frozen=True)
class Imu:
    now_s: float
    time_s: float
    specific_force_body_mps2: Array


@dataclass(frozen=True)
class Engaged:
    now_s: float
    engaged: bool


@dataclass(frozen=True)
class Goal:
    now_s: float
    waypoints_m: Array  # (n, 3); a z of 0, or none, is the altitude of the engagement
    time_s: float | None = None  # None if it has no stamp
    frames: frozenset[str] = frozenset()  # those that it names, which must all be the odometry's


@dataclass(frozen=True)
class FollowGoal:
    """A place behind another drone, which must keep coming. That drone is `distance_m` from it, along `yaw_rad`."""

    now_s: float
    position_m: Array
    yaw_rad: float
    distance_m: float
    time_s: float | None = None
    frames: frozenset[str] = frozenset()


@dataclass(frozen=True)
class GoalRefused:
    """There is no goal that can be flown, so the vehicle stops and gives this reason."""

    now_s: float
    reason: str


@dataclass(frozen=True)
class Tick:
    """Time has passed. Send it often, whatever the network is doing: its answer is the brake for a fault."""

    now_s: float


@dataclass(frozen=True)
class Depth:
    """A depth camera's image. It serves the frames near it in time, and only if `use_depth` is set."""

    now_s: float
    image: DepthImage


@dataclass(frozen=True)
class Frame:
    """An image to look at and answer at once, for a caller that can wait for the network."""

    now_s: float
    time_s: float
    image_rgb: Array
    camera: Camera


@dataclass(frozen=True)
class FrameArrived:
    """An image has come, and its `FrameSeen` should follow."""

    now_s: float
    time_s: float


@dataclass(frozen=True)
class FrameSeen:
    """What `FlightStack.look` made of an image."""

    now_s: float
    sight: Sight


Event = Odometry | Imu | Engaged | Goal | FollowGoal | GoalRefused | Tick | Depth | Frame | FrameArrived | FrameSeen
