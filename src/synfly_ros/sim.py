"""The `sim` node: the built-in simulator behind a vehicle's topics, in real time.

With `use_sim_time` it publishes `/clock`, and a busy computer slows the flight instead of starving it.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, Imu
from std_msgs.msg import Header
from trajectory_msgs.msg import MultiDOFJointTrajectory

from motion_primitives import Guard, Target
from synfly_core import Camera
from synfly_ros import messages
from synfly_ros.node import ERROR, OK, RELIABLE, STREAM, SynflyNode
from synfly_ros.parameters import SimParameters
from synfly_sim import World
from synfly_sim.simulator import STEP_S, Course, Picture, Readings, Simulator

_GOAL_PERIOD_STEPS = 30
_MOST_STEPS_AT_ONCE = 3


class SimNode(SynflyNode):
    """The vehicle hovers until it is commanded. The course's clock starts with the first setpoint."""

    def __init__(self, course: Course | None = None, **options: Any) -> None:
        super().__init__("sim", **options)
        settings = self.read_parameters(SimParameters)
        if course is None:
            camera = Camera.from_fov(*settings.image_size, 90)
            course = Course(
                World.load(settings.world), settings.seed, settings.style, settings.speed_cap_mps, camera, settings
            )
        self.simulator = Simulator(course)
        self.simulator.picture(self.simulator.truth)  # the renderer compiles now, not in flight
        self.on_picture: Callable[[int, Picture], None] = lambda stamp_ns, picture: None
        self._guard = Guard(settings.model_copy(update={"speed_cap_mps": course.speed_cap_mps}), self.simulator.truth)
        self._started, self._steps, self._began_s = False, 0, time.monotonic()

        simulated = self.get_parameter("use_sim_time").value
        self._ticks = self.create_publisher(Clock, "/clock", RELIABLE) if simulated else None
        self._image = self.create_publisher(Image, "image", 2)
        self._depth = self.create_publisher(Image, "depth", 2)
        self._info = self.create_publisher(CameraInfo, "camera_info", RELIABLE)
        self._odometry = self.create_publisher(Odometry, "odometry", RELIABLE)
        self._imu = self.create_publisher(Imu, "imu", RELIABLE)
        self._goal = self.create_publisher(PoseStamped, "goal_pose", RELIABLE)
        self.create_subscription(MultiDOFJointTrajectory, "setpoint", self._on_setpoint, STREAM)
        self.every(STEP_S, self._catch_up)

    def target(self) -> Target:
        """What the flight controller is given this step."""
        return self._guard.target(self.simulator.truth.time_s, self.simulator.truth)

    def publish_odometry(self, readings: Readings) -> None:
        self._odometry.publish(messages.odometry_message(readings.odometry))

    def _on_setpoint(self, message: MultiDOFJointTrajectory) -> None:
        self._guard.accept(self.simulator.truth.time_s, messages.setpoint_from_message(message))
        self._started = True

    def _catch_up(self) -> None:
        due = round((time.monotonic() - self._began_s) / STEP_S) - self._steps
        allowed = min(due, 1 if self._ticks else _MOST_STEPS_AT_ONCE)
        self._began_s += (due - allowed) * STEP_S
        for behind in reversed(range(allowed)):
            self._step(behind * STEP_S)

    def _step(self, behind_s: float) -> None:
        simulator, verdict = self.simulator, self.simulator.referee.verdict
        self._steps += 1
        if verdict and verdict.outcome == "crash":
            self.report(ERROR, "crash", vars(verdict))
            return
        offset_s = (
            1.0 if self._ticks else self.now_s() - behind_s - simulator.truth.time_s - STEP_S
        )  # a stamp of 0 means none
        readings = simulator.step(self.target())
        if self._started:
            simulator.referee.observe(simulator.truth)
        now_s = simulator.truth.time_s + offset_s
        if self._ticks:
            self._ticks.publish(Clock(clock=messages.stamp(now_s)))
        body = Header(stamp=messages.stamp(now_s), frame_id=messages.BODY_FRAME)
        self._imu.publish(Imu(header=body, linear_acceleration=messages.vector(readings.specific_force_body_mps2)))
        self.publish_odometry(replace(readings, odometry=replace(readings.odometry, time_s=now_s)))
        if readings.picture:
            self._publish_picture(readings.picture, readings.picture.truth.time_s + offset_s)
        if self._steps % _GOAL_PERIOD_STEPS == 0:
            self.publish_goal(now_s)
        self.report(OK, verdict.outcome if verdict else "under way", vars(verdict) if verdict else {})

    def publish_goal(self, now_s: float) -> None:
        goal = PoseStamped(header=Header(stamp=messages.stamp(now_s), frame_id=messages.WORLD_FRAME))
        goal.pose.position = messages.point(self.simulator.scene.goal_m)
        self._goal.publish(goal)

    def _publish_picture(self, picture: Picture, time_s: float) -> None:
        header = Header(stamp=messages.stamp(time_s), frame_id="camera_optical")
        self.on_picture(header.stamp.sec * 10**9 + header.stamp.nanosec, picture)
        self._info.publish(messages.camera_info_message(header, picture.shot.camera))
        if self._depth.get_subscription_count():
            self._depth.publish(messages.image_message(header, picture.shot.depth_m))
        self._image.publish(messages.image_message(header, picture.image_rgb))
