"""A simulated flight in which things break, to show that the vehicle brakes and then carries on."""

from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from genesis_perception.collision.perception import Outlook, Perception, Query
from synfly.flights.flight import Flight, stack_for
from synfly_core import Array
from synfly_core.frames import CAMERA_FROM_OPTICAL, ORIGIN, yaw_rotation
from synfly_core.state import VehicleState, is_optical
from synfly_core.twist import TwistCheck
from synfly_flight import Command, Fault, GuardSettings, Setpoint, events
from synfly_flight.safety.alignment import Alignment
from synfly_sim.course import Course
from synfly_sim.simulator import Picture, Readings
from synfly_sim.topics import at_any_height

_DELAY_FRAMES, _CYCLE_FRAMES = 15, 3
_JUMP_M, _RESTART_RAD = np.array([0.5, -0.4, 0.4]), 2.0
_CLOCK_JUMP_S = 1e9  # as when a controller gets GPS time
_FAULT_STREAM = 2


class Breakage(Enum):
    IMAGES_MISSING = auto()
    IMAGES_LATE = auto()
    IMAGES_BLACK = auto()
    IMAGES_SATURATED = auto()
    IMAGES_UNDECODABLE = auto()
    IMAGES_FROZEN = auto()
    IMAGES_CYCLE = auto()
    IMAGES_FROZEN_UNDER_A_CLOCK = auto()
    ODOMETRY_MISSING = auto()
    ODOMETRY_NAN = auto()
    ODOMETRY_JUMPS = auto()
    ODOMETRY_OPTICAL = auto()
    POSE_FROZEN = auto()
    TWIST_EMPTY = auto()
    TWIST_TURNED = auto()
    ESTIMATOR_RESTARTS = auto()
    CLOCK_JUMPS = auto()
    INFERENCE_FAILS = auto()
    INFERENCE_HANGS = auto()
    AVOID_KILLED = auto()


_STUCK = {Breakage.IMAGES_FROZEN, Breakage.IMAGES_CYCLE, Breakage.IMAGES_FROZEN_UNDER_A_CLOCK}
_TWIST_FACTORS = {
    Breakage.TWIST_EMPTY: np.zeros((3, 3)),
    Breakage.TWIST_TURNED: yaw_rotation(2.0),
    Breakage.ODOMETRY_NAN: np.full((3, 3), np.nan),
}


@dataclass(frozen=True)
class Outage:
    breakage: Breakage
    start_s: float
    end_s: float


def random_outages(seed: int) -> list[Outage]:
    """Two pairs. Each outage lasts 0.5 to 3 s, and the second of a pair begins during the first."""
    rng, outages = np.random.default_rng([seed, _FAULT_STREAM]), []
    for start_s in rng.uniform(1, 7), rng.uniform(9, 15):
        for kind in rng.choice(len(Breakage), 2, replace=False):
            outages.append(Outage(list(Breakage)[kind], start_s, start_s + rng.uniform(0.5, 3)))
            start_s = rng.uniform(start_s, start_s + 0.5)
    return outages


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
        self._world = 0.0, ORIGIN  # the turn and the shift of the estimator's
        super().__init__(course, model)
        self._model, self._outages, self._working = model, outages, self.stack.perception
        self._alignment = Alignment(GuardSettings().timeout_s)
        self._pictures: deque[Picture] = deque(maxlen=_DELAY_FRAMES)
        self._shown_rgb: deque[Array] = deque(maxlen=_CYCLE_FRAMES)
        self._live_state: VehicleState | None = None
        self._broken: set[Breakage] = set()
        self._twist = TwistCheck()
        self._killed = False
        self.command: Command | None = None

    def _answer(self, now_s: float, readings: Readings) -> Command | None:
        broken = {outage.breakage for outage in self._outages if outage.start_s <= now_s < outage.end_s}
        odometry, picture = self._odometry(broken, readings.odometry), self._picture(broken, readings.picture)
        self._broken = broken
        if odometry and odometry.valid and not is_optical("", odometry):
            self._alignment.observe(now_s, self._twist.mended(odometry), self.simulator.truth)
        if not broken and self.command and self.command.reason.startswith("goal refused"):
            self._give_goal()  # as an operator would, in the estimator's new numbers
            self.command = None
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

    def _give_goal(self) -> None:
        goal_m = replace(self.simulator.truth, position_m=self.simulator.scene.goal_m).moved(*self._world).position_m
        self.stack.take(events.Goal(self.simulator.truth.time_s, at_any_height(goal_m)[None]))

    def _odometry(self, broken: set[Breakage], state: VehicleState) -> VehicleState | None:
        if Breakage.ESTIMATOR_RESTARTS in broken - self._broken:  # at the vehicle, and turned
            yaw_rad = _RESTART_RAD + self._world[0]
            self._world = yaw_rad, -state.moved(yaw_rad, ORIGIN).position_m
        if Breakage.POSE_FROZEN not in broken or self._live_state is None:
            self._live_state = state
        state = replace(self._live_state, time_s=state.time_s, velocity_world_mps=state.velocity_world_mps)
        state = state.moved(*self._world)
        if Breakage.ODOMETRY_JUMPS in broken:  # away at the start, and back at the end
            state = state.moved(0.0, _JUMP_M)
        if Breakage.ODOMETRY_OPTICAL in broken:
            state = replace(state, world_from_body=state.world_from_body @ CAMERA_FROM_OPTICAL)
        for breakage, factor in _TWIST_FACTORS.items():
            if breakage in broken:
                state = replace(state, velocity_world_mps=factor @ state.velocity_world_mps)
        return None if Breakage.ODOMETRY_MISSING in broken else state

    def _picture(self, broken: set[Breakage], picture: Picture | None) -> Picture | None:
        if picture is None:
            return None
        self._pictures.append(picture)
        if Breakage.IMAGES_LATE in broken:
            picture = self._pictures[0]
        if not (broken & _STUCK and self._shown_rgb):
            self._shown_rgb.append(picture.image_rgb)
        elif Breakage.IMAGES_CYCLE in broken:
            self._shown_rgb.rotate(-1)
        image = self._shown_rgb[-1]
        if Breakage.IMAGES_FROZEN_UNDER_A_CLOCK in broken:
            image = cv2.putText(image.copy(), f"{picture.truth.time_s:.2f}", (2, 12), 0, 0.4, (255, 255, 255))
        if Breakage.IMAGES_BLACK in broken:
            image = image // 32
        elif Breakage.IMAGES_SATURATED in broken:
            image = 255 - image // 64
        return None if Breakage.IMAGES_MISSING in broken else replace(picture, image_rgb=image)
