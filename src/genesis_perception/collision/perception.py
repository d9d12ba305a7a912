"""What the flight stack asks of any perception, and what it gets back."""

from dataclasses import dataclass
from typing import Protocol

from genesis_perception.collision.card import CollisionSettings
from genesis_perception.collision.ranging.picture import RangePicture
from motion_primitives import View
from synfly_core import Array
from synfly_core.observation import Observation


@dataclass(frozen=True)
class Query:
    """One frame, the camera's pose in the level frame, and states (n, 3) to answer for."""

    observation: Observation
    level_from_camera: Array
    camera_position_m: Array
    velocity_mps: Array
    acceleration_mps2: Array
    margin_m: float = 0.0


@dataclass(frozen=True)
class Outlook:
    probabilities: Array  # (n, 121), with 1 for what leaves the view
    view: View
    picture: RangePicture | None = None  # from a perception that measures range


class Perception(Protocol):
    """A network, or one of the simulator's stand-ins for one."""

    provider: str
    task: str  # of its card
    takes_depth: bool

    @property
    def settings(self) -> CollisionSettings: ...

    def answer(self, query: Query) -> Outlook:
        """Ask once for each frame, in order: an answer may draw on the frames before."""

    def fresh(self) -> "Perception":
        """The same model with no frames behind it, for another flight."""
