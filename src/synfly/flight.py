"""Flies one simulated course in this process."""

from functools import cache

from genesis_perception import Avoider, CollisionPredictor
from genesis_perception.baselines import BASELINES, Oracle
from genesis_perception.predictor import Perception
from motion_primitives import Guard, GuardSettings, PilotSettings
from synfly.flight_log import FlightLog, Moment
from synfly_sim.referee import Verdict
from synfly_sim.simulator import Course, Readings, Simulator


@cache
def load_perception(model: str | None) -> Perception:
    return BASELINES[model]() if model in BASELINES else CollisionPredictor.load(model)


def avoider_for(course: Course, model: str | None) -> Avoider:
    perception = load_perception(model)
    perception.settings.check_height(course.world.flying_height_m)
    return Avoider(perception, PilotSettings(speed_cap_mps=course.speed_cap_mps), course.vehicle)


class Flight:
    """The chain of a vehicle without its middleware: sensors, avoider, guard, flight controller."""

    def __init__(self, course: Course, model: str | None, log: FlightLog | None = None) -> None:
        self.simulator, self.avoider, self._log = Simulator(course), avoider_for(course, model), log
        self.guard = Guard(GuardSettings(speed_cap_mps=course.speed_cap_mps), self.simulator.truth)
        self.avoider.pilot.set_goal(self.simulator.scene.goal_m[None, :2])

    def run(self) -> Verdict:
        simulator = self.simulator
        while not simulator.referee.verdict:
            simulator.referee.observe(simulator.truth)
            readings = simulator.step(self.guard.target(simulator.truth.time_s, simulator.truth))
            self.deliver(simulator.truth.time_s, readings)
        return simulator.referee.verdict

    def deliver(self, now_s: float, readings: Readings) -> None:
        pilot, picture = self.avoider.pilot, readings.picture
        pilot.history.add_imu(now_s, readings.specific_force_body_mps2)
        pilot.observe_odometry(now_s, readings.odometry)
        command = pilot.watch(now_s)
        if picture:
            if isinstance(self.avoider.perception, Oracle):
                self.avoider.perception.depth_m = picture.shot.depth_m
            sight, command = self.avoider.step(now_s, picture.truth.time_s, picture.image_rgb, picture.shot.camera)
            if self._log and sight.probabilities is not None and command.setpoint:
                acceleration = command.setpoint.acceleration_world_mps2
                self._log.add(
                    Moment(
                        picture.truth,
                        picture.image_rgb,
                        sight.probabilities,
                        acceleration,
                        command.mode.value,
                        command.reason,
                    )
                )
        if command and command.setpoint:
            self.guard.accept(now_s, command.setpoint)
