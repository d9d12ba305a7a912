"""Flies one simulated course over ROS topics: `sim` in this process, and `avoid` in another."""

import time

from genesis_perception.baselines import BASELINES
from synfly.flight_log import FlightLog, Moment
from synfly_ros.local_graph import child, isolate, parameter_arguments, private_arguments
from synfly_ros.node import ros_context, spinning
from synfly_ros.recorder import Recorder
from synfly_ros.sim import SimNode
from synfly_sim.referee import Verdict
from synfly_sim.simulator import Course

_START_UP_S = 90.0


def fly_over_ros(course: Course, model: str | None, log: FlightLog) -> Verdict:
    isolate()
    shared = [*private_arguments(), "-p", "use_sim_time:=true", "--log-level", "error"]
    parameters = course.vehicle.model_dump() | {
        "speed_cap_mps": course.speed_cap_mps,
        "flying_height_m": course.world.flying_height_m,
        "model": model or "",
    }
    avoid = ["synfly_ros.baseline_avoid", model] if model and model in BASELINES else ["synfly", "node", "avoid"]
    with child(*avoid, *shared, *parameter_arguments(parameters)) as process, ros_context(shared):
        sim = SimNode(course)
        recorder = Recorder(lambda picture, *answer: log.add(Moment(picture.truth, picture.image_rgb, *answer)))
        sim.on_picture, deadline_s = recorder.on_picture, time.monotonic() + _START_UP_S
        with spinning(sim, recorder) as spin:
            while not sim.simulator.referee.verdict:
                spin()
                if process.poll() is not None:
                    raise ChildProcessError(f"the avoid node ended with status {process.returncode}")
                if not log.moments and time.monotonic() > deadline_s:
                    raise TimeoutError(f"the avoid node answered no image in {_START_UP_S:g} s: is loopback up?")
        return sim.simulator.referee.verdict
