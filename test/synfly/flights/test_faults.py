"""Whole simulated flights in which something breaks."""

import numpy as np
import pytest
from scenes import wall, world_with

from synfly.flights.faulty_flight import Breakage, FaultyFlight, Outage
from synfly_flight import Fault, Mode
from synfly_sim import Style, World
from synfly_sim.course import Course

NAMED = {
    Breakage.IMAGES_MISSING: Fault.IMAGE_MISSING,
    Breakage.IMAGES_LATE: Fault.IMAGE_LATE,
    Breakage.IMAGES_BLACK: Fault.IMAGE_BLACK,
    Breakage.IMAGES_SATURATED: Fault.IMAGE_SATURATED,
    Breakage.IMAGES_UNDECODABLE: Fault.IMAGE_UNDECODABLE,
    Breakage.IMAGES_FROZEN: Fault.IMAGE_FROZEN,
    Breakage.IMAGES_CYCLE: Fault.IMAGE_FROZEN,
    Breakage.IMAGES_FROZEN_UNDER_A_CLOCK: Fault.IMAGE_FROZEN,
    Breakage.ODOMETRY_OPTICAL: Fault.ODOMETRY_OPTICAL,
    Breakage.POSE_FROZEN: Fault.ODOMETRY_DISAGREES,
    Breakage.ESTIMATOR_RESTARTS: Fault.ODOMETRY_JUMPED,
    Breakage.ODOMETRY_MISSING: Fault.ODOMETRY_MISSING,
    Breakage.ODOMETRY_NAN: Fault.ODOMETRY_INVALID,
    Breakage.ODOMETRY_JUMPS: Fault.ODOMETRY_JUMPED,
    Breakage.CLOCK_JUMPS: Fault.CLOCK_JUMPED,
    Breakage.INFERENCE_FAILS: Fault.INFERENCE_FAILED,
    Breakage.INFERENCE_HANGS: Fault.INFERENCE_SLOW,
}
MOMENTARY = (Breakage.ODOMETRY_JUMPS, Breakage.CLOCK_JUMPS, Breakage.ESTIMATOR_RESTARTS)
SLOWER_TO_TELL = (Breakage.IMAGES_CYCLE, Breakage.IMAGES_FROZEN_UNDER_A_CLOCK, Breakage.POSE_FROZEN)


def until(flight, time_s):
    """Returns the true state then, and every command on the way."""
    commands = []
    while flight.simulator.truth.time_s < time_s - 1e-6:
        flight.step()
        commands += [flight.command] if flight.command else []
    return flight.simulator.truth, commands


@pytest.mark.parametrize("breakage", [*NAMED, Breakage.AVOID_KILLED], ids=lambda breakage: breakage.name.lower())
def test_each_fault_brakes_in_time_names_itself_and_clears(breakage):
    flight = FaultyFlight(Course(world_with()), "blind", [Outage(breakage, 4.0, 8.0)])
    assert until(flight, 3.95)[0].speed_mps > 3.2
    truth, _ = until(flight, 4.45 if breakage in SLOWER_TO_TELL else 4.3)
    assert flight.guard.target(truth.time_s, truth).acceleration_world_mps2[0] == pytest.approx(-2, abs=0.15)
    if breakage is not Breakage.AVOID_KILLED:
        assert (flight.command.mode, flight.command.fault) == (Mode.BRAKING, NAMED[breakage])
    if breakage not in MOMENTARY:
        truth, commands = until(flight, 7.9)
        assert truth.speed_mps < 0.3
        assert {command.fault for command in commands} <= {NAMED.get(breakage)}
    assert np.abs(until(flight, 9.2)[0].position_m[2] - 1.5) < 0.2
    assert flight.command.fault is None
    verdict = flight.run()
    assert verdict.outcome == "goal"
    assert breakage is Breakage.AVOID_KILLED or NAMED[breakage].name.lower() in verdict.faults


def test_after_a_restart_of_the_estimator_the_vehicle_waits_for_a_new_goal():
    flight = FaultyFlight(Course(world_with()), "blind", [Outage(Breakage.ESTIMATOR_RESTARTS, 4.0, 12.0)])
    until(flight, 4.1)
    truth, commands = until(flight, 11.9)
    assert Mode.FLYING not in {command.mode for command in commands}
    assert "the estimator restarted" in commands[-1].reason
    assert truth.speed_mps < 0.2


@pytest.mark.parametrize("breakage", [Breakage.TWIST_EMPTY, Breakage.TWIST_TURNED])
def test_with_a_wrong_twist_it_flies_by_the_pose_and_under_the_cap(breakage):
    flight = FaultyFlight(Course(world_with(course_m=20), speed_cap_mps=2), "blind", [Outage(breakage, 0, 99)])
    flight.guard._settings = flight.guard._settings.model_copy(update={"speed_cap_mps": 10})  # the pilot is on its own
    verdict = flight.run()
    assert verdict.outcome == "goal"
    assert 1.7 < verdict.max_speed_mps < 2.4


@pytest.mark.parametrize("style", [Style.CRUDE, Style.RANDOMISED])
def test_a_hover_before_a_bare_wall_is_not_a_stuck_camera(style):
    flight = FaultyFlight(Course(world_with(wall(1.2, 0, 40) | {"height_m": 9}), 2, style), None, [])
    assert Fault.IMAGE_FROZEN not in {command.fault for command in until(flight, 5)[1]}


def test_a_fault_at_speed_brakes_as_hard_as_the_fast_grid():
    flight = FaultyFlight(
        Course(World.load("forest", 200).model_copy(update={"objects": []}), speed_cap_mps=10),
        "fast_collision",  # which reaches the cap over an empty field, where there is nothing to measure
        [Outage(Breakage.IMAGES_MISSING, 5.0, 9.0)],
    )
    speeds = {}
    while flight.simulator.truth.time_s < 8.5:
        flight.step()
        speeds[round(flight.simulator.truth.time_s, 1)] = flight.simulator.truth.speed_mps
    assert speeds[4.9] > 9.4 > 0.4 > speeds[8.4]
