"""Flies one simulated course in this process."""

from functools import cache
from typing import Any

from genesis_perception.collision.baselines import BASELINES
from genesis_perception.collision.models import open_perception
from genesis_perception.collision.perception import Perception
from synfly.flights.flight_log import FlightLog, Moment
from synfly.reports.map_picture import MapView
from synfly_core import Array
from synfly_flight import Answer, Command, FlightStack, Guard, GuardSettings, Mode, PilotSettings, Setpoint, events
from synfly_flight.safety.limits import limits_for
from synfly_io.bags import BagWriter, bag_messages
from synfly_io.depth import DepthImage
from synfly_io.journal import Page
from synfly_io.message_builder import WORLD_FRAME
from synfly_sim.course import Course
from synfly_sim.referee import Verdict
from synfly_sim.simulator import Picture, Readings, Simulator
from synfly_sim.topics import CLOCK_START_S, at_any_height, reading_messages

_FLOOR_M, _CEILING_ABOVE_M = 0.35, 5.0


@cache
def load_perception(model: str | None, speed_cap_mps: float) -> Perception:
    return BASELINES[model](speed_cap_mps) if model in BASELINES else open_perception(model)


def limits_of(course: Course, model: str | None) -> dict[str, Any]:
    """A simulated vehicle is as agile as its model asks."""
    primitives = load_perception(model, course.speed_cap_mps).settings.primitives
    return {"speed_cap_mps": course.speed_cap_mps} | _room_of(course) | limits_for(primitives)


def _room_of(course: Course) -> dict[str, float]:
    return {"floor_below_m": max(course.world.flying_height_m - _FLOOR_M, 0.15), "ceiling_above_m": _CEILING_ABOVE_M}


def uses_depth(course: Course, model: str | None) -> bool:
    """No network may see the truth: it gets depth only from a depth camera."""
    return course.use_depth or model == "oracle"


def stack_for(course: Course, model: str | None) -> FlightStack:
    perception = load_perception(model, course.speed_cap_mps)
    perception.settings.check_height(course.world.flying_height_m)
    return FlightStack(perception, PilotSettings(**limits_of(course, model)), course.vehicle, uses_depth(course, model))


class Flight:
    """The chain of a vehicle without its middleware: sensors, flight stack, guard, flight controller."""

    def __init__(
        self, course: Course, model: str | None, log: FlightLog | None = None, bag: BagWriter | None = None
    ) -> None:
        self.simulator, self.stack, self._log = Simulator(course), stack_for(course, model), log
        self._with_depth = uses_depth(course, model)
        self.guard = Guard(GuardSettings(**limits_of(course, model)), self.simulator.truth)
        self._give_goal()
        self._bag = bag
        if bag:
            _begin_recording(bag, course, self.simulator.scene.goal_m)

    def run(self) -> Verdict:
        while not (verdict := self.simulator.referee.verdict):
            self.step()
        return verdict

    def step(self) -> None:
        simulator = self.simulator
        simulator.referee.observe(simulator.truth)
        readings = simulator.step(self.guard.target(simulator.truth.time_s, simulator.truth, self._veto()))
        command = self._answer(simulator.truth.time_s, readings)
        if command and command.setpoint:
            self._accept(command.setpoint)
        if command and command.mode is Mode.STUCK:
            simulator.referee.give_up()
        if self._bag:
            _record(self._bag, readings, command)

    def _give_goal(self) -> None:
        self.stack.take(events.Goal(self.simulator.truth.time_s, at_any_height(self.simulator.scene.goal_m)[None]))

    def _answer(self, now_s: float, readings: Readings) -> Command | None:
        self.stack.take(events.Imu(now_s, now_s, readings.specific_force_body_mps2))
        self.stack.take(events.Odometry(now_s, readings.odometry))
        return self._answer_picture(now_s, readings.picture) if readings.picture else self._tick(now_s)

    def _tick(self, now_s: float) -> Command | None:
        brake = self.stack.take(events.Tick(now_s))
        return self._noted(brake) if brake else None

    def _answer_picture(self, now_s: float, picture: Picture, shown_rgb: Array | None = None) -> Command:
        if self._with_depth and (depth_m := picture.depth_m()) is not None:
            self.stack.take(events.Depth(now_s, DepthImage(picture.truth.time_s, depth_m)))
        answer = self.stack.take(events.Frame(now_s, picture.truth.time_s, picture.image_rgb, picture.camera))
        sight, command = answer.sight, self._noted(answer)
        if self._log and sight and sight.probabilities is not None and command.setpoint:
            image_rgb = picture.image_rgb if shown_rgb is None else shown_rgb
            commanded = command.acceleration_world_mps2, command.mode.value, answer.reason
            self._log.add(Moment(picture.truth, image_rgb, sight.probabilities, *commanded, MapView.of(sight)))
        return command

    def _noted(self, answer: Answer) -> Command:
        self.simulator.referee.note_faults(answer.fault_names)
        return answer.command

    def _accept(self, setpoint: Setpoint) -> None:
        self.guard.accept(self.simulator.truth.time_s, setpoint)

    def _veto(self) -> str:
        return ""


def _begin_recording(bag: BagWriter, course: Course, goal_m: Array) -> None:
    page = Page(events=[], settings=_room_of(course), lists_events=False)
    bag.write(
        "/journal", CLOCK_START_S, bag_messages.new("std_msgs/String", data=page.model_dump_json(exclude={"task"}))
    )
    header = bag_messages.header(CLOCK_START_S, WORLD_FRAME)
    bag.write("/goal_pose", CLOCK_START_S, bag_messages.pose(header, at_any_height(goal_m)))


def _record(bag: BagWriter, readings: Readings, command: Command | None) -> None:
    now_s = readings.odometry.time_s + CLOCK_START_S
    for topic, message in reading_messages(bag_messages, readings, CLOCK_START_S, with_depth=True):
        bag.write(f"/{topic}", now_s, message)
    if command:
        header = bag_messages.header(
            readings.picture.truth.time_s + CLOCK_START_S if readings.picture else now_s, WORLD_FRAME
        )
        bag.write("/cmd_accel", now_s, bag_messages.acceleration(header, command.acceleration_world_mps2))
