"""What the navigator tells the pilot of one frame."""

import math
from dataclasses import dataclass

from motion_primitives.view import View
from synfly_core import Array


@dataclass(frozen=True)
class Incline:
    """The grid's primitives in a plane that rises along the vehicle's heading."""

    angle_rad: float
    probabilities: Array
    view: View
    remembered: Array  # the primitives that something out of sight blocks


@dataclass(frozen=True)
class Lead:
    """How to follow the route from here."""

    aim_m: Array  # to fly straight at
    next_m: Array  # a little way along the route
    remembered: Array  # the level primitives that something out of sight blocks
    incline: Incline | None
    creep_world_mps: Array | None  # a slow move that is free


@dataclass(frozen=True)
class Guidance:
    route_m: Array  # empty while there is none
    surroundings_m: Array  # occupied points, for a brake to steer by
    movers: Array  # rows of x, y and their velocities
    headroom_m: float = math.inf  # between the vehicle and what the map holds close by, for a look
    lead: Lead | None = None
    stuck: str = ""  # why the goal was given up, if it was
