"""A simulated flight in which things break, to show that the vehicle brakes and then carries on."""

from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from genesis_perception.collision.perception import Outlook, Perception, Query
from synfly.flights.flight import Flight, stack_for
from synfly_core import Array
from synfly_core.state import VehicleState
from synfly_flight import Command, Fault, GuardSettings, Setpoint, events
from synfly_flight.safety.alignment import Alignment
from synfly_sim.course import Course
from synfly_sim.simulator import Picture, Readings

_DELAY_FRAMES = 15
_CLOCK_JUMP_S = 1e9  # as when a controller gets GPS time
_FAULT_STREAM = 2


class Breakage(Enum):
    IMAGES_MISSING = auto()
    IMAGES_LATE = auto()
    IMAGES_BLACK = auto()
    IMAGES_SATURATED = auto()
    IMAGES_UNDECODABLE = auto()
    IMAGES_FROZEN = auto()
    ODOMETRY_MISSING = auto()
    ODOMETRY_NAN = auto()
    ODOMETRY_JUMPS = auto()
    CLOCK_JUMPS = auto()
    INFERENCE_FAILS = auto()
    INFERENCE_HANGS = auto()
    AVOID_KILLED = auto()


@dataclass(frozen=True)
class Outage:
    breakage: Breakage
    start_s: float
    end_s: float


def random_outages(seed: int) -> list[Outage]:
    """Three, of 0.2 to 3 s each, which may overlap."""
    rng = np.random.default_rng([seed, _FAULT_STREAM])
    kinds, starts_s, lengths_s = rng.integers(len(Breakage), size=3), rng.uniform(1, 14, 3), rng.uniform(0.2, 3, 3)
    return [
        Outage(list(Breakage)[k], start, start + length)
        for k, start, length in zip(kinds, starts_s, lengths_s, strict=True)
    ]


class _Failing:
    def __init__(self, working: Perception) -> None:
        self.settings, self.provider = working.settings, working.provider
        self.task, self.takes_depth = working.task, working.takes_depth

    def fresh(self) -> "_Failing":
        return self

    def answer(self, query: Query) -> Outlook:
        raise RuntimeError("injected")


class FaultyFlight(Flight):
    """The odometry is another estimator's, so the guard watches its offset as the `autopilot` node does."""

    def __init__(self, course: Course, model: str | None, outages: list[Outage]) -> None:
        super().__init__(course, model)
        self._model, self._outages, self._working = model, outages, self.stack.perception
        self._alignment = Alignment(GuardSettings().timeout_s)
        self._pictures: deque[Picture] = deque(maxlen=_DELAY_FRAMES)
        self._live_rgb: Array | None = None
        self._killed = False
        self.command: Command | None = None

    def _answer(self, now_s: float, readings: Readings) -> Command | None:
        broken = {outage.breakage for outage in self._outages if outage.start_s <= now_s < outage.end_s}
        odometry, picture = self._odometry(broken, readings.odometry), self._picture(broken, readings.picture)
        if odometry:
            self._alignment.observe(now_s, odometry, self.simulator.truth)
        if Breakage.AVOID_KILLED in broken:
            self._killed, self.command = True, None
            return None
        if self._killed:  # it is started again, and given its goal again
            self._killed, self.stack = False, stack_for(self.simulator.course, self._model)
            self._working = self.stack.perception
            self._give_goal()
        self.stack.perception = _Failing(self._working) if Breakage.INFERENCE_FAILS in broken else self._working
        skew_s = _CLOCK_JUMP_S if Breakage.CLOCK_JUMPS in broken else 0.0
        now_s += skew_s
        if odometry:
            self.stack.take(events.Odometry(now_s, replace(odometry, time_s=odometry.time_s + skew_s)))
        command = self._tick(now_s)
        if picture:
            picture = replace(picture, truth=replace(picture.truth, time_s=picture.truth.time_s + skew_s))
            arrival = events.FrameArrived(now_s, picture.truth.time_s)
            if Breakage.INFERENCE_HANGS in broken:
                self.stack.take(arrival)
            elif Breakage.IMAGES_UNDECODABLE in broken:
                self.stack.take(arrival)
                sight = replace(self.stack.sight_for(arrival), fault=Fault.IMAGE_UNDECODABLE)
                command = self.stack.take(events.FrameSeen(now_s, sight)).command
            else:
                command = self._answer_picture(now_s, picture)
        self.command = command or self.command
        return command

    def _accept(self, setpoint: Setpoint) -> None:
        super()._accept(self._alignment.to_controller(setpoint))

    def _veto(self) -> str:
        return self._alignment.veto(self.simulator.truth.time_s)

    def _odometry(self, broken: set[Breakage], state: VehicleState) -> VehicleState | None:
        if Breakage.ODOMETRY_JUMPS in broken:  # away at the start, and back at the end
            state = state.moved(0.0, np.array([2.0, -1.5, 0.8]))
        if Breakage.ODOMETRY_NAN in broken:
            state = replace(state, velocity_world_mps=np.full(3, np.nan))
        return None if Breakage.ODOMETRY_MISSING in broken else state

    def _picture(self, broken: set[Breakage], picture: Picture | None) -> Picture | None:
        if picture is None:
            return None
        self._pictures.append(picture)
        if Breakage.IMAGES_LATE in broken:
            picture = self._pictures[0]
        if Breakage.IMAGES_FROZEN not in broken or self._live_rgb is None:
            self._live_rgb = picture.image_rgb
        image = self._live_rgb
        if Breakage.IMAGES_BLACK in broken:
            image = image // 32
        elif Breakage.IMAGES_SATURATED in broken:
            image = 255 - image // 64
        return None if Breakage.IMAGES_MISSING in broken else replace(picture, image_rgb=image)
