"""What the pilot wants of the route."""

from dataclasses import dataclass

from synfly_core import Array


@dataclass(frozen=True)
class Errand:
    goal_m: Array
    heights_m: tuple[float, float]  # the floor and the ceiling
    altitude_m: float  # that the vehicle holds
    arrival_m: float
    any_height: bool = False  # whether the goal's height is only preferred
