"""All that sets how the stack flies on messages. The `avoid` node puts these in its journal, for a replay to use."""

from pydantic import Field

from synfly_core.vehicle import Vehicle
from synfly_flight.pilot.pilot import PilotSettings
from synfly_io.motion_messages import TwistFrame


class StackSettings(PilotSettings, Vehicle):
    twist_frame: TwistFrame = "auto"
    rectified: bool = False
    use_depth: bool = False
    depth_pose: tuple[float, float, float, float, float, float] = (0.0,) * 6  # from the colour camera: m and degrees
    flying_height_m: float = Field(default=1.5, gt=0)  # matters only to a model that answers from one frame
    # Above 0, goals are those of `detect` following a drone.
    follow_distance_m: float = Field(default=0.0, ge=0, le=100)
