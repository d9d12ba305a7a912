"""What the vehicle may do. The pilot plans within these, and the guard enforces them."""

import math

from pydantic import Field

from motion_primitives.grid import Primitives
from synfly_core import InputError
from synfly_core.yaml_file import Settings

_ROOM_PAST_GRID = 1.5  # the grid's corner is 1.41 times its side


class Limits(Settings):
    speed_cap_mps: float = Field(default=3.5, ge=0.5)
    max_acceleration_mps2: float = Field(default=3.0, ge=0.5, le=30)
    brake_mps2: float = Field(default=2.0, ge=0.5, le=20)
    timeout_s: float = Field(default=0.25, ge=0.05, le=1)  # for images, odometry, inference and setpoints alike
    # The guard sees neither ground nor roof. It knows only that the pilot found room where they handed over.
    floor_below_m: float = Field(default=0.15, ge=0.1)
    ceiling_above_m: float = Field(default=0.5, ge=0.2)

    def check(self, primitives: Primitives) -> None:
        """A primitive is safe only if the vehicle flies it as it was judged, and can stop on ground that was seen."""
        side_mps2, wanted = primitives.max_acceleration_mps2, limits_for(primitives)
        advice = " and ".join(f"{name} to {value:g}" for name, value in wanted.items())
        if self.max_acceleration_mps2 < math.sqrt(2) * side_mps2:
            raise InputError(
                f"this model commands up to {math.sqrt(2) * side_mps2:.2f} m/s^2, past max_acceleration_mps2: "
                f"if the vehicle can fly that, set {advice}"
            )
        if self.brake_mps2 < min(side_mps2, self.speed_cap_mps / (2 * primitives.duration_s)):
            raise InputError(
                f"braking at {self.brake_mps2:g} m/s^2 from {self.speed_cap_mps:g} m/s ends past what this model "
                f"looks at: lower speed_cap_mps, or set {advice}"
            )


def limits_for(primitives: Primitives) -> dict[str, float]:
    """The limits that suit a grid. A simulated vehicle takes them; a real one's owner must grant them."""
    side_mps2 = primitives.max_acceleration_mps2
    return {"max_acceleration_mps2": _ROOM_PAST_GRID * side_mps2, "brake_mps2": side_mps2}
