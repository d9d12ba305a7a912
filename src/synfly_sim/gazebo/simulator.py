"""One course in Gazebo, with the built-in simulator's interface."""

import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from synfly_core import Array
from synfly_core.frames import GRAVITY_MPS2
from synfly_core.state import StateHistory, VehicleState
from synfly_flight import Target
from synfly_sim.course import Course
from synfly_sim.depth_camera import sensed_depth
from synfly_sim.estimator import Estimator
from synfly_sim.gazebo import records
from synfly_sim.gazebo.sdf import read_sdf, scene_sdf, write_world
from synfly_sim.gazebo.server import Record, Session, gazebo
from synfly_sim.quadcopter import VELOCITY_GAIN_PER_S, VelocityLoop, yaw_rate_radps
from synfly_sim.referee import Referee
from synfly_sim.scene import Scene
from synfly_sim.simulator import Picture, Readings

_CAMERA_HZ = 30
_REPEATS = 6
_SETTLED_S = 0.1  # Gazebo's first velocities are averaged with a leap from the origin
_STILL: Record = {"linear": {}, "angular": {}}


class GazeboSimulator:
    """Gazebo runs on by itself, and `step` waits for its next odometry. Its contact sensor judges crashes."""

    paces_itself = True

    def __init__(self, course: Course, scene: Scene, session: Session, with_depth: bool) -> None:
        self.course, self.scene, self._session, self._with_depth = course, scene, session, with_depth
        self._loop, self._estimator = VelocityLoop(), Estimator(course.streams().errors, course.drift)
        self._force_mps2, self._history = np.array([0.0, 0.0, GRAVITY_MPS2]), StateHistory()
        self._images: dict[str, Record] = {}
        self._depth_errors = course.streams().depth
        self.referee = Referee(
            course.seed,
            scene.goal_m,
            None if course.own_world else scene,
            course.vehicle.vehicle_radius_m,
            course.speed_cap_mps,
            by_contact=True,
            drift=course.drift,
        )
        session.until(lambda record: record["topic"] == records.COLOUR, "image")
        self.truth: VehicleState = records.state_of(
            session.until(
                lambda record: record["topic"] == records.ODOMETRY and record["time_s"] > _SETTLED_S, "odometry"
            )
        )
        self._history.restart(self.truth)
        self._step_s = 0.0

    def step(self, target: Target) -> Readings:
        # Gazebo's controller takes a velocity alone, so the acceleration goes in as the error that would cause it.
        before = self.truth
        push_mps2 = self._loop.acceleration_mps2(target, before.velocity_world_mps, self._step_s)
        velocity = (before.velocity_world_mps + push_mps2 / VELOCITY_GAIN_PER_S) @ before.world_from_body
        twist = {
            "linear": dict(zip("xyz", velocity.tolist(), strict=True)),
            "angular": {"z": yaw_rate_radps(target, before.yaw_rad)},
        }
        self._session.send(topic=records.TWIST, fields=twist)
        while (record := self._session.receive())["topic"] != records.ODOMETRY or record["time_s"] <= before.time_s:
            if record["topic"] == records.IMU:
                self._force_mps2 = np.array(record["force"])
            elif record["topic"] == records.CONTACTS and record["contacts"]:
                self.referee.touch()
            elif record["topic"] in (records.COLOUR, records.DEPTH):
                self._images[record["topic"]] = record
        self._history.add(records.state_of(record))
        self.truth, self._step_s = self._history.newest or before, record["time_s"] - before.time_s
        return Readings(self._estimator.odometry(self.truth, self._step_s), self._force_mps2, self._picture())

    def _picture(self) -> Picture | None:
        colour, depth = self._images.get(records.COLOUR), self._images.get(records.DEPTH)
        if not colour or colour["time_s"] > self.truth.time_s or (self._with_depth and not depth):
            return None
        self._images.clear()

        def depth_m() -> Array | None:
            if not depth:
                return None
            true_m = records.depth_of(depth)
            return sensed_depth(true_m, self._depth_errors) if self.course.use_depth else true_m

        return Picture(
            self._history.at(colour["time_s"]) or self.truth, records.pixels_of(colour), self.course.camera, depth_m
        )


@contextmanager
def gazebo_simulator(
    course: Course, window: bool = False, with_depth: bool = False, speed: float = 1.0
) -> Iterator[GazeboSimulator]:
    """The vehicle starts in a hover, facing the goal. `speed` is the most simulated seconds a second."""
    scene, vehicle, own = course.scene(), course.vehicle, course.own_world
    topics = {records.COLOUR: "Image", records.ODOMETRY: "Odometry", records.IMU: "IMU", records.CONTACTS: "Contacts"}
    with tempfile.TemporaryDirectory(prefix="synfly-") as name:
        path, (east, north, _) = Path(name) / "world.sdf", scene.goal_m - scene.start_m
        world = write_world(
            read_sdf(own.sdf) if own else scene_sdf(scene, course.streams().looks, path.parent, course.site),
            path,
            "vehicle.sdf",
            course.camera,
            speed,
            pose=(*scene.start_m, 0, 0, math.atan2(north, east)),
            mount=(*vehicle.camera_position_m, *np.radians(vehicle.camera_rpy_deg)),
            radius_m=vehicle.vehicle_radius_m,
            near_m=0.85 * vehicle.vehicle_radius_m,
            rate_hz=_CAMERA_HZ,
            extras=["depth"] if with_depth else [],
            velocity_gain=VELOCITY_GAIN_PER_S,
        )
        topics |= {records.DEPTH: "Image"} if with_depth else {}
        with gazebo(path, topics, window, own.sdf.resolve().parent if own else None) as session:
            # The rotors turn only once the controller has a command, so it gets one before time runs.
            session.insist(topic=records.TWIST, fields=_STILL)
            for _ in range(_REPEATS):  # a connection that has just been made loses its first messages
                time.sleep(0.05)
                session.send(topic=records.TWIST, fields=_STILL)
            session.run(world)
            yield GazeboSimulator(course, scene, session, with_depth)
