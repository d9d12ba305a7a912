"""What is kept of a flight for its report."""

from dataclasses import dataclass

from synfly_core import Array
from synfly_core.state import VehicleState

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


class FlightLog:
    """A long flight is thinned evenly, so memory and the page stay small. Its last moment is always kept."""

    def __init__(self) -> None:
        self._kept: list[Moment] = []
        self._last: list[Moment] = []
        self._seen, self._stride = 0, 1

    @property
    def moments(self) -> list[Moment]:
        return self._kept + self._last

    def add(self, moment: Moment) -> None:
        due = self._seen % self._stride == 0
        self._seen, self._last = self._seen + 1, [] if due else [moment]
        if due:
            self._kept.append(moment)
        if len(self._kept) > _MOST_MOMENTS:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
