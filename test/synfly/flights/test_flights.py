import numpy as np
import pytest
from scenes import trunk, wall, world_with

from synfly.flights.campaign import fly_campaign, summary
from synfly.flights.faulty_flight import Breakage, FaultyFlight, Outage
from synfly.flights.flight import Flight
from synfly_flight import Fault, Mode
from synfly_sim import World
from synfly_sim.course import Course

NAMED = {
    Breakage.IMAGES_MISSING: Fault.IMAGE_MISSING,
    Breakage.IMAGES_LATE: Fault.IMAGE_LATE,
    Breakage.IMAGES_BLACK: Fault.IMAGE_BLACK,
    Breakage.IMAGES_SATURATED: Fault.IMAGE_SATURATED,
    Breakage.IMAGES_UNDECODABLE: Fault.IMAGE_UNDECODABLE,
    Breakage.IMAGES_FROZEN: Fault.IMAGE_FROZEN,
    Breakage.ODOMETRY_MISSING: Fault.ODOMETRY_MISSING,
    Breakage.ODOMETRY_NAN: Fault.ODOMETRY_INVALID,
    Breakage.ODOMETRY_JUMPS: Fault.ODOMETRY_JUMPED,
    Breakage.CLOCK_JUMPS: Fault.CLOCK_JUMPED,
    Breakage.INFERENCE_FAILS: Fault.INFERENCE_FAILED,
    Breakage.INFERENCE_HANGS: Fault.INFERENCE_SLOW,
}


def test_the_shipped_model_crosses_forests_that_blind_flight_does_not():
    course = Course(World.load("forest"), seed=5000)
    ours, blind = (summary(fly_campaign(course, model, 30, workers=1).verdicts) for model in (None, "blind"))
    assert ours["goals"] >= 29
    assert ours["mean_speed_mps"] >= 2.5
    assert ours["max_speed_mps"] <= 1.05 * 3.5
    assert 2 <= blind["goals"] == 30 - blind["crashes"] <= 12


@pytest.mark.parametrize("world", ["warehouse", "courtyard"])
@pytest.mark.parametrize("model", [None, "oracle"])
def test_the_other_worlds(world, model):
    assert summary(fly_campaign(Course(World.load(world), seed=5000), model, 5, workers=1).verdicts)["goals"] == 5


def test_a_crash_is_judged_where_the_vehicle_touches():
    verdict = Flight(Course(world_with(wall(10, 0, 20))), "blind").run()
    assert (verdict.outcome, verdict.distance_m) == ("crash", pytest.approx(9.7, abs=0.1))


@pytest.mark.parametrize(
    "things",
    [[trunk(1.4, 0)], [wall(10, 0, 10)], [wall(14, 0, 4), wall(12, 2, 4, 0), wall(12, -2, 4, 0)]],
    ids=["a trunk at the start", "a long wall", "a dead end"],
)
def test_it_finds_a_way_round(things):
    assert Flight(Course(world_with(*things)), "oracle").run().outcome == "goal"


def test_with_no_way_it_times_out_and_touches_nothing():
    cage = world_with(wall(3, 0, 6), wall(-3, 0, 6), wall(0, 3, 6, 0), wall(0, -3, 6, 0), course_m=10)
    assert Flight(Course(cage), "oracle").run().outcome == "timeout"


def test_a_flight_repeats_exactly():
    course = Course(World.load("forest", 10), seed=3)
    assert Flight(course, None).run() == Flight(course, None).run()


@pytest.mark.parametrize("breakage", Breakage, ids=lambda breakage: breakage.name.lower())
def test_each_fault_brakes_within_three_tenths_of_a_second_names_itself_and_clears(breakage):
    flight = FaultyFlight(Course(world_with()), "blind", [Outage(breakage, 4.0, 8.0)])

    def until(time_s):
        while flight.simulator.truth.time_s < time_s - 1e-6:
            flight.step()
        return flight.simulator.truth

    assert until(3.95).speed_mps > 3.2
    truth = until(4.3)
    assert flight.guard.target(truth.time_s, truth).acceleration_world_mps2[0] == pytest.approx(-2, abs=0.05)
    if breakage is not Breakage.AVOID_KILLED:
        assert (flight.command.mode, flight.command.fault) == (Mode.BRAKING, NAMED[breakage])
    if breakage not in (Breakage.ODOMETRY_JUMPS, Breakage.CLOCK_JUMPS):
        assert until(7.9).speed_mps < 0.3
        assert flight.command is None or flight.command.fault is NAMED[breakage]
    assert np.abs(until(9.2).position_m[2] - 1.5) < 0.2
    assert flight.command.fault is None
    assert flight.run().outcome == "goal"


@pytest.mark.parametrize(("model", "least_mps"), [("fast", 7), ("fast_collision", 8)])
def test_the_fast_models_cross_long_forests_at_ten_metres_a_second(model, least_mps):
    course = Course(World.load("forest", 200), seed=5000, speed_cap_mps=10)
    fast, blind = (summary(fly_campaign(course, name, 10, workers=1).verdicts) for name in (model, "blind"))
    assert (fast["goals"] >= 9, blind["goals"]) == (True, 0)
    assert least_mps <= fast["mean_speed_mps"] < fast["max_speed_mps"] <= 10.5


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
