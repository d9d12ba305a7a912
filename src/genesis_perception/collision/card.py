"""What a collision model's card says about its primitives and its limits."""

import math

from pydantic import Field

from genesis_perception.collision.ranging.lens import lens_for
from motion_primitives import Primitives
from synfly_core import Array, Camera, InputError
from synfly_core.frames import ORIGIN
from synfly_core.yaml_file import Settings

TASK = "collision"
MODEL_CAMERA = Camera.from_fov(64, 48, 90)
RANGE_TASK = "range"
RANGE_CAMERA = Camera.from_fov(128, 96, 90)  # a typical one: a range model takes any lens as it is
_SPARED_OFFSET_M = 0.05


class CollisionSettings(Settings):
    primitives: Primitives = Primitives()
    max_speed_mps: float = Field(default=3.5, gt=0)  # the highest speed cap
    vehicle_radius_m: float = Field(default=0.2, gt=0)  # that the primitives' own safety radius allows for
    max_margin_m: float = Field(default=0.0, ge=0)  # how far the network can widen that radius
    camera_height_m: tuple[float, float] = (1.0, 2.0)

    @property
    def trained_speed_mps(self) -> float:
        """States reach past the cap, as a vehicle in a gust does."""
        return 1.15 * self.max_speed_mps

    def useful_width(self, source: Camera) -> float:
        """The width to which a frame can shrink and still give two samples for each of a model's pixels."""
        return source.width * 2 * MODEL_CAMERA.fx / min(source.fx, source.fy)

    def check_height(self, flying_height_m: float) -> None:
        """One camera judges distance by its height above the ground, so a model is good only at those it has seen."""
        low, high = self.camera_height_m
        if not low <= flying_height_m <= high:
            raise InputError(
                f"a flying height of {flying_height_m:g} m is outside the {low:g} to {high:g} m "
                "that this model was trained at"
            )

    def margin_m(self, vehicle_radius_m: float | None, camera_position_m: Array) -> float:
        """What to add to the safety radius for this vehicle, or an error if the model cannot allow for it.

        A network takes its camera to be at the vehicle's centre. One mounted ahead errs on the safe side;
        any other offset is added, less the 5 cm that the radius already spares.
        """
        radius_m = self.vehicle_radius_m if vehicle_radius_m is None else vehicle_radius_m
        if not radius_m > 0:
            raise InputError(f"vehicle_radius_m must be above 0, not {radius_m:g}")
        x, y, z = camera_position_m.tolist()
        offset_m = max(math.hypot(min(x, 0.0), y, z) - _SPARED_OFFSET_M, 0.0)
        margin_m = max(radius_m + offset_m - self.vehicle_radius_m, 0.0)
        if margin_m > self.max_margin_m + 1e-9:
            mount = f", plus {offset_m:.2f} m for its off-centre camera," if offset_m else ""
            raise InputError(
                f"a vehicle of radius {radius_m:g} m{mount} is more than the "
                f"{self.vehicle_radius_m + self.max_margin_m:g} m that this model can allow for"
            )
        return margin_m


class RangeSettings(CollisionSettings):
    """Geometry turns range into probabilities, so it can allow for any height, any mount and a large vehicle."""

    max_margin_m: float = Field(default=1.0, ge=0)
    camera_height_m: tuple[float, float] = (0.35, 10.0)  # in training

    def useful_width(self, source: Camera) -> float:
        return lens_for(source).useful_width

    def check_height(self, flying_height_m: float) -> None:
        """Range from motion does not depend on the ground."""

    def margin_m(self, vehicle_radius_m: float | None, camera_position_m: Array) -> float:
        return super().margin_m(vehicle_radius_m, ORIGIN)


# The paper's grid cannot dodge at speed. This one turns harder, and allows the vehicle longer to tilt that far.
FAST = CollisionSettings(
    primitives=Primitives(max_acceleration_mps2=5.0, ramp_s=0.35, duration_s=1.2, radius_growth_per_speed=0.025),
    max_speed_mps=12.0,
)
