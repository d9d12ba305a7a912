"""What is kept of a flight for its report."""

from dataclasses import dataclass

from synfly.reports.map_picture import MapView
from synfly_core import Array
from synfly_core.state import VehicleState
from synfly_core.thinning import Thinned

_MOST_MOMENTS = 300


@dataclass(frozen=True)
class Moment:
    """One camera frame, the true state when it was taken, and the answer that it got."""

    truth: VehicleState
    image_rgb: Array
    probabilities: Array
    commanded_world_mps2: Array
    mode: str
    reason: str
    map_view: MapView | None = None


class FlightLog:
    """A long flight is thinned evenly, so memory and the page stay small. Its last moment is always kept."""

    def __init__(self) -> None:
        self._kept: Thinned[Moment] = Thinned(_MOST_MOMENTS)
        self._last: list[Moment] = []

    @property
    def moments(self) -> list[Moment]:
        return self._kept.items + self._last

    def add(self, moment: Moment) -> None:
        self._kept.offer(lambda: moment)
        self._last = [] if self._kept.items[-1] is moment else [moment]
