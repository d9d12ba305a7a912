"""What the stack makes of one image, and the pilot decides by."""

from dataclasses import dataclass

from genesis_perception.collision.ranging.picture import RangePicture
from motion_primitives import View
from synfly_core import Array
from synfly_core.state import VehicleState
from synfly_flight.mapping.errand import Errand
from synfly_flight.pilot.command import Fault
from synfly_flight.pilot.guidance import Guidance
from synfly_flight.pilot.looking import UNSURE
from synfly_io.depth import DepthImage


@dataclass(frozen=True)
class Sight:
    """Probabilities for the state at the image's time, or a fault, or both."""

    time_s: float
    arrived_s: float
    state: VehicleState | None = None
    probabilities: Array | None = None
    view: View | None = None
    fault: Fault | None = None
    detail: str = ""
    epoch: int = 0  # of the history that `state` came from
    above_m: float = 0.0  # how far a look has taken the vehicle from the altitude that it holds
    depth: DepthImage | None = None  # the one that serves this image
    picture: RangePicture | None = None
    errand: Errand | None = None  # what the pilot wanted of the route when the image came
    guidance: Guidance | None = None
    doubt: float = 0.0  # about the way ahead, from 0 to 1
    low: bool = False  # over the ground
    notice: str = ""  # what the user should know, though it stops nothing

    @property
    def unsure(self) -> bool:
        return self.doubt > UNSURE
