"""The `sitl` node of `sitl.launch.py`: the `sim` node for one course, and then its report."""

from pathlib import Path

from synfly.flights.campaign import Campaign, Engine
from synfly.flights.flight import stack_for
from synfly.flights.flight_log import FlightLog
from synfly.flights.ros_flight import watch_flight
from synfly.reports.flight_report import CONTENTS, write_report
from synfly.reports.pages import PAGE
from synfly_core.output import check_output, whole_output
from synfly_ros.nodes.sim import SimNode
from synfly_ros.runtime.node import ros_context


def run_sitl(arguments: list[str]) -> None:
    log = FlightLog()
    with ros_context(arguments):
        sim = SimNode()
        course, model, out = sim.simulator.course, sim.given_parameters.get("model") or None, sim.settings.out
        try:
            stack_for(course, model)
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
