"""The `sim` node: the built-in simulator or Gazebo behind a vehicle's topics, in real time.

With `use_sim_time` it publishes `/clock`, and a busy computer slows the flight instead of starving it.
With `stand_in` it takes MAVLink in place of `setpoint`, so that `autopilot` flies it as it would a real controller.
"""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool
from trajectory_msgs.msg import MultiDOFJointTrajectory

from synfly_core import Camera, InputError
from synfly_core.frames import yaw_rotation
from synfly_flight import Guard, Target
from synfly_io.message_builder import WORLD_FRAME
from synfly_ros.runtime.messages import message_type, messages, setpoint_from_message
from synfly_ros.runtime.node import ERROR, OK, RELIABLE, STREAM, SynflyNode
from synfly_ros.runtime.parameters import SimParameters
from synfly_sim.course import Course, load_world
from synfly_sim.gazebo.simulator import gazebo_simulator
from synfly_sim.simulator import STEP_S, Picture, Readings, Simulation, Simulator
from synfly_sim.stand_in import StandIn
from synfly_sim.topics import CLOCK_START_S, TYPES, at_any_height, reading_messages

_GOAL_PERIOD_STEPS = 6
_POLL_S = 0.002
_MOST_STEPS_AT_ONCE = 3


class SimNode(SynflyNode):
    """The vehicle hovers until it is commanded. The course's clock starts when all is ready to fly it."""

    def __init__(self, course: Course | None = None, with_depth: bool = False, **options: Any) -> None:
        super().__init__("sim", **options)
        self.settings = settings = self.read_parameters(SimParameters)
        simulated, self._resources = self.get_parameter("use_sim_time").value, ExitStack()
        if settings.gazebo and not simulated:
            raise InputError("Gazebo keeps its own time: set use_sim_time on every node")
        course = course or _course(settings)
        if course.own_world and not settings.gazebo:
            raise InputError("only Gazebo can fly an SDF world")
        self.simulator = self._resources.enter_context(_simulation(course, settings, with_depth or course.use_depth))
        self.on_picture: Callable[[int, Picture], None] = lambda stamp_ns, picture: None
        self.started, self._steps, self._began_s = False, 0, time.monotonic()
        self._readings: Readings | None = None

        self._ticks = self.create_publisher(Clock, "/clock", RELIABLE) if simulated else None
        self.stand_in = StandIn(settings.stand_in, settings.stand_in_port) if settings.stand_in else None
        estimated = self.stand_in and settings.odometry_source == "estimator"
        self._out = {
            topic: self.create_publisher(message_type(kind), topic, RELIABLE)
            for topic, kind in TYPES.items()
            if topic != "odometry" or estimated or not self.stand_in  # else `autopilot` publishes the controller's
        }
        self._turn_rad = math.radians(settings.estimator_yaw_deg) if estimated else 0.0
        self._shift_m = np.array(settings.estimator_origin_m) if estimated else np.zeros(3)
        self._guard = Guard(settings.model_copy(update={"speed_cap_mps": course.speed_cap_mps}), self.simulator.truth)
        self.mode_switch = self.sends_goal = True
        if self.stand_in:
            self.create_subscription(Bool, "mode_switch", lambda on: setattr(self, "mode_switch", on.data), RELIABLE)
            self._resources.callback(self.stand_in.close)
        self.create_subscription(MultiDOFJointTrajectory, "setpoint", self._on_setpoint, STREAM)
        if self.simulator.paces_itself:
            self.every(_POLL_S, lambda: self._step(0.0))
        else:
            self.every(STEP_S, self._catch_up)

    def stop(self) -> None:
        self._resources.close()

    def _target(self) -> Target:
        truth = self.simulator.truth
        if self.stand_in is None:
            return self._guard.target(truth.time_s, truth)
        if self.mode_switch != self.stand_in.following:
            self.stand_in.switch(self.mode_switch)
        return self.stand_in.step(truth, self._readings.odometry if self._readings else truth)

    def _on_setpoint(self, message: MultiDOFJointTrajectory) -> None:
        self._guard.accept(self.simulator.truth.time_s, setpoint_from_message(message))
        self.started = self.started or not self.stand_in or (self.stand_in.announced and self.stand_in.setpoints > 0)

    def _catch_up(self) -> None:
        due = round((time.monotonic() - self._began_s) / STEP_S) - self._steps
        allowed = min(due, 1 if self._ticks else _MOST_STEPS_AT_ONCE)
        self._began_s += (due - allowed) * STEP_S
        for behind in reversed(range(allowed)):
            self._step(behind * STEP_S)

    def _step(self, behind_s: float) -> None:
        simulator, verdict = self.simulator, self.simulator.referee.verdict
        self._steps += 1
        if verdict and verdict.outcome == "crash" and not simulator.paces_itself:  # it has no physics for what follows
            self.report(ERROR, "crash", vars(verdict))
            return
        wall_s = self.now_s() - behind_s
        self._readings = readings = simulator.step(self._target())
        if self.started:
            simulator.referee.observe(simulator.truth)
        offset_s = CLOCK_START_S if self._ticks else wall_s - simulator.truth.time_s
        now_s = simulator.truth.time_s + offset_s
        if self._ticks:
            self._ticks.publish(Clock(clock=messages.stamp(now_s)))
        if readings.picture:
            self.on_picture(round(1e9 * (readings.picture.truth.time_s + offset_s)), readings.picture)
        moved = replace(readings, odometry=readings.odometry.moved(self._turn_rad, self._shift_m))
        for topic, message in reading_messages(
            messages, moved, offset_s, self._out["depth"].get_subscription_count() > 0
        ):
            if topic in self._out:
                self._out[topic].publish(message)
        if self.sends_goal and self._steps % _GOAL_PERIOD_STEPS == 0:
            goal_m = at_any_height(yaw_rotation(self._turn_rad) @ simulator.scene.goal_m + self._shift_m)
            self._out["goal_pose"].publish(messages.pose(messages.header(now_s, WORLD_FRAME), goal_m))
        self.report(OK, verdict.outcome if verdict else "under way", vars(verdict) if verdict else {})


def _course(settings: SimParameters) -> Course:
    world, own_world = load_world(settings.world, None, settings.start, settings.goal)
    camera = Camera.from_fov(*settings.image_size, 90)
    course = Course(world, settings.seed, settings.style, settings.speed_cap_mps, camera, settings)
    return replace(course, own_world=own_world, use_depth=settings.use_depth)


def _simulation(course: Course, settings: SimParameters, with_depth: bool) -> AbstractContextManager[Simulation]:
    if settings.gazebo:
        return gazebo_simulator(course, settings.window, with_depth, settings.real_time_factor)
    simulator = Simulator(course)
    simulator.picture(simulator.truth)  # the renderer compiles now, not in flight
    return nullcontext(simulator)
