import pytest
from scenes import trunk, wall, world_with

from synfly.flights.campaign import fly_campaign, summary
from synfly.flights.flight import Flight
from synfly_sim import World
from synfly_sim.course import Course


def test_the_shipped_model_crosses_forests_that_blind_flight_does_not():
    course = Course(World.load("forest"), seed=5000)
    flown = [fly_campaign(course, model, 10, workers=1).verdicts for model in (None, "blind")]
    ours, blind = map(summary, flown)
    assert {verdict.faults for verdict in flown[0]} == {()}
    assert ours["goals"] >= 9
    assert ours["mean_speed_mps"] >= 2.5
    assert ours["max_speed_mps"] <= 1.05 * 3.5
    assert 1 <= blind["goals"] == 10 - blind["crashes"] <= 5


@pytest.mark.parametrize("world", ["warehouse", "courtyard"])
@pytest.mark.parametrize("model", [None, "oracle"])
def test_the_other_worlds(world, model):
    assert summary(fly_campaign(Course(World.load(world), seed=5000), model, 2, workers=1).verdicts)["goals"] == 2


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


@pytest.mark.parametrize(("model", "least_mps"), [("fast", 7), ("fast_collision", 8)])
def test_the_fast_models_cross_long_forests_at_ten_metres_a_second(model, least_mps):
    course = Course(World.load("forest", 200), seed=5000, speed_cap_mps=10)
    fast, blind = (summary(fly_campaign(course, name, 4, workers=1).verdicts) for name in (model, "blind"))
    assert (fast["goals"] >= 3, blind["goals"]) == (True, 0)
    assert least_mps <= fast["mean_speed_mps"] < fast["max_speed_mps"] <= 10.5
