"""The `sitl` node of `sitl.launch.py`: the `sim` node for one course, and then its report."""

from pathlib import Path

from synfly.campaign import Campaign, Engine
from synfly.flight import avoider_for
from synfly.flight_log import FlightLog
from synfly.flight_report import CONTENTS, write_report
from synfly.pages import PAGE
from synfly.ros_flight import watch_flight
from synfly_core.output import check_output, whole_output
from synfly_ros.node import ros_context
from synfly_ros.sim import SimNode


def run_sitl(arguments: list[str]) -> None:
    log = FlightLog()
    with ros_context(arguments):
        sim = SimNode()
        course, model, out = sim.simulator.course, sim.given_parameters.get("model") or None, sim.settings.out
        try:
            avoider_for(course, model)
            if out:
                check_output(Path(out), False, CONTENTS)
            verdict = watch_flight(sim, log, {})
        finally:
            sim.stop()
    print(f"seed {verdict.seed}: {verdict.outcome} after {verdict.distance_m:.1f} m", flush=True)
    if out:
        engine = Engine.GAZEBO if sim.settings.gazebo else Engine.ROS
        with whole_output(Path(out), False, CONTENTS) as folder:
            write_report(Campaign(course, model, engine, [verdict], {verdict.seed: log}), folder)
        print(f"report: {Path(out) / PAGE}")
