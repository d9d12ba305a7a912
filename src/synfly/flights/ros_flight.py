"""Flies one simulated course over ROS topics: `sim` in this process, and the flight nodes in their own."""

import time
from collections.abc import Mapping
from contextlib import ExitStack

from genesis_perception.collision.baselines import BASELINES
from synfly.flights.flight import limits_of, uses_depth
from synfly.flights.flight_log import FlightLog, Moment
from synfly.reports.map_picture import MapView
from synfly_core import Array
from synfly_core.processes import Process, child, python
from synfly_flight import Mode
from synfly_io.bags import BagWriter
from synfly_ros.harness.bag_recorder import BagRecorder
from synfly_ros.harness.local_graph import free_port, isolate, parameter_arguments, private_arguments
from synfly_ros.harness.recorder import Recorder
from synfly_ros.nodes.sim import SimNode
from synfly_ros.runtime.node import ros_context, spinning
from synfly_sim.course import Course
from synfly_sim.referee import Verdict
from synfly_sim.simulator import Picture

_START_UP_S = 90.0


def fly_over_ros(
    course: Course,
    model: str | None,
    log: FlightLog,
    gazebo: bool = False,
    window: bool = False,
    bag: BagWriter | None = None,
) -> Verdict:
    """In Gazebo the vehicle is behind the stand-in flight controller, so `autopilot` runs too."""
    isolate()
    parameters = {
        **course.vehicle.model_dump(),
        **limits_of(course, model),
        "use_sim_time": True,
        "flying_height_m": course.world.flying_height_m,
        "model": model or "",
        "use_depth": uses_depth(course, model),
    }
    nodes = {"avoid": ["synfly", "node", "avoid"]}
    if model in BASELINES:
        nodes["avoid"] = ["synfly_ros.harness.baseline_avoid", model, str(course.speed_cap_mps)]
    if gazebo:
        port = free_port()
        parameters |= {
            "gazebo": True,
            "window": window,
            "stand_in": "px4",
            "stand_in_port": port,
            "link": f"udpin:127.0.0.1:{port}",
        }
        nodes["autopilot"] = ["synfly", "node", "autopilot"]
    arguments = [*private_arguments(), *parameter_arguments(parameters), "--log-level", "error"]
    with ExitStack() as stack:
        processes = {name: stack.enter_context(child(python(*command, *arguments))) for name, command in nodes.items()}
        stack.enter_context(ros_context(arguments))
        return watch_flight(
            SimNode(course, with_depth=uses_depth(course, model) or bag is not None), log, processes, bag
        )


def watch_flight(
    sim: SimNode, log: FlightLog, processes: Mapping[str, Process], bag: BagWriter | None = None
) -> Verdict:
    """Run the simulator until its verdict, and log what `avoid` answers."""

    def note(picture: Picture, probabilities: Array, commanded_mps2: Array, mode: str, reason: str) -> None:
        truth = picture.truth
        view = MapView(truth.position_m, truth.yaw_rad, recorder.points_m, recorder.route_m)
        mapped = view if len(view.points_m) or len(view.route_m) else None
        log.add(Moment(truth, picture.image_rgb, probabilities, commanded_mps2, mode, reason, mapped))

    recorder = Recorder(note)
    sim.on_picture, deadline_s = recorder.on_picture, time.monotonic() + _START_UP_S
    with spinning(sim, recorder, *([BagRecorder(bag)] if bag else [])) as spin:
        while not (verdict := sim.simulator.referee.verdict):
            spin()
            sim.simulator.referee.note_faults(recorder.faults)
            if recorder.mode == Mode.STUCK.value:
                sim.simulator.referee.give_up()
            for name, process in processes.items():
                if process.poll() is not None:
                    raise ChildProcessError(f"the {name} node ended with status {process.returncode}")
            if not sim.started and time.monotonic() > deadline_s:
                raise TimeoutError(
                    f"nothing flew the vehicle in {_START_UP_S:g} s: is loopback up, and the node not passive?"
                )
    return verdict
