"""Flies many courses, and sums them up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any

from synfly.flights.flight import Flight, stack_for
from synfly.flights.flight_log import FlightLog
from synfly.jobs.parallel import Workers, run_jobs
from synfly_io.bags import BagWriter
from synfly_sim.course import Course
from synfly_sim.referee import Verdict

_MOST_REPLAYS = 4


class Engine(str, Enum):
    """The value is how a report says it."""

    IN_PROCESS = "in one process"
    ROS = "over ROS 2 topics"
    GAZEBO = "in Gazebo, through avoid, autopilot and a stand-in flight controller"


@dataclass(frozen=True)
class Campaign:
    course: Course
    model: str | None
    engine: Engine
    verdicts: list[Verdict]
    logs: dict[int, FlightLog]  # by seed


def fly_campaign(
    course: Course,
    model: str | None,
    runs: int,
    engine: Engine = Engine.IN_PROCESS,
    logged: bool = False,
    workers: Workers = None,
    window: bool = False,
    bag: BagWriter | None = None,
) -> Campaign:
    """Fly `runs` seeds from the course's own. If `logged`, keep the first flight and the first few failures."""
    stack_for(course, model)  # a bad model or cap is refused before anything starts
    verdicts: list[Verdict] = []
    logs: dict[int, FlightLog] = {}
    work, seeds = partial(_fly, course, model, engine, logged, window, bag), range(course.seed, course.seed + runs)
    # Flights in real time would starve each other, so they go one at a time unless asked.
    for verdict, log in run_jobs("flying", work, seeds, workers or (None if engine is Engine.IN_PROCESS else 1)):
        verdicts.append(verdict)
        if log and len(logs) < _MOST_REPLAYS:
            logs[verdict.seed] = log
    return Campaign(course, model, engine, verdicts, logs)


def _fly(
    first: Course, model: str | None, engine: Engine, logged: bool, window: bool, bag: BagWriter | None, seed: int
) -> tuple[Verdict, FlightLog | None]:
    course, log = replace(first, seed=seed), FlightLog()
    verdict: Verdict
    if course.follow_m:
        from synfly.flights.following import FollowingFlight

        verdict = FollowingFlight(course, model, log if logged else None).run()
    elif engine is Engine.IN_PROCESS:
        verdict = Flight(course, model, log if logged else None, bag).run()
    else:
        from synfly.flights.ros_flight import fly_over_ros

        verdict = fly_over_ros(course, model, log, engine is Engine.GAZEBO, window, bag)
    return verdict, log if logged and (seed == first.seed or verdict.outcome != "goal") else None


def summary(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """The mean speed is over the flights that reached the goal, or None if none did."""
    outcomes = [verdict.outcome for verdict in verdicts]
    speeds = [verdict.mean_speed_mps for verdict in verdicts if verdict.outcome == "goal"]
    return {
        "goals": outcomes.count("goal"),
        "crashes": outcomes.count("crash"),
        "timeouts": outcomes.count("timeout"),
        "stuck": outcomes.count("stuck"),
        "success_rate": len(speeds) / len(verdicts),
        "mean_speed_mps": round(sum(speeds) / len(speeds), 3) if speeds else None,
        "max_speed_mps": max(verdict.max_speed_mps for verdict in verdicts),
        "distance_m": round(sum(verdict.distance_m for verdict in verdicts), 1),
    }
