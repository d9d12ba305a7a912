"""Flies many courses, and sums them up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from synfly.flight import Flight, avoider_for
from synfly.flight_log import FlightLog
from synfly.parallel import run_jobs
from synfly_sim.referee import Verdict
from synfly_sim.simulator import Course

_MOST_REPLAYS = 4


@dataclass(frozen=True)
class Campaign:
    course: Course
    model: str | None
    over_ros: bool
    verdicts: list[Verdict]
    logs: dict[int, FlightLog]  # by seed


def fly_campaign(
    course: Course,
    model: str | None,
    runs: int,
    over_ros: bool = False,
    logged: bool = False,
    processes: int | None = None,
) -> Campaign:
    """Fly `runs` seeds from the course's own. If `logged`, keep the first flight and the first few failures."""
    avoider_for(course, model)  # a bad model or cap is refused before anything starts
    verdicts: list[Verdict] = []
    logs: dict[int, FlightLog] = {}
    work = partial(_fly, course, model, over_ros, logged)
    for verdict, log in run_jobs("flying", work, range(course.seed, course.seed + runs), 1 if over_ros else processes):
        verdicts.append(verdict)
        if log and len(logs) < _MOST_REPLAYS:
            logs[verdict.seed] = log
    return Campaign(course, model, over_ros, verdicts, logs)


def _fly(first: Course, model: str | None, over_ros: bool, logged: bool, seed: int) -> tuple[Verdict, FlightLog | None]:
    course, log = replace(first, seed=seed), FlightLog()
    if over_ros:
        from synfly.ros_flight import fly_over_ros

        verdict = fly_over_ros(course, model, log)
    else:
        verdict = Flight(course, model, log if logged else None).run()
    return verdict, log if logged and (seed == first.seed or verdict.outcome != "goal") else None


def summary(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """The mean speed is over the flights that reached the goal, or None if none did."""
    outcomes = [verdict.outcome for verdict in verdicts]
    speeds = [verdict.mean_speed_mps for verdict in verdicts if verdict.outcome == "goal"]
    return {
        "goals": outcomes.count("goal"),
        "crashes": outcomes.count("crash"),
        "timeouts": outcomes.count("timeout"),
        "success_rate": len(speeds) / len(verdicts),
        "mean_speed_mps": round(sum(speeds) / len(speeds), 3) if speeds else None,
        "max_speed_mps": max(verdict.max_speed_mps for verdict in verdicts),
        "distance_m": round(sum(verdict.distance_m for verdict in verdicts), 1),
    }
