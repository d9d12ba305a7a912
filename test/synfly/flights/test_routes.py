"""Flights that need the map, a route or a change of height."""

from types import SimpleNamespace

import numpy as np
import pytest
from scenes import trunk, wall, world_with

from mav_detector.follower import Follower
from synfly.flights.flight import Flight, limits_of
from synfly_flight import FlightStack, PilotSettings, events
from synfly_flight.pilot.pilot import OUT_OF_BOUNDS
from synfly_sim.course import Course


def flown(flight, seconds=np.inf):
    """The places, until the verdict or that time."""
    places_m = []
    while not flight.simulator.referee.verdict and flight.simulator.truth.time_s < seconds:
        flight.step()
        places_m.append(flight.simulator.truth.position_m)
    return np.array(places_m)


def sent_to(goal_m, **settings):
    course = Course(world_with(trunk(6, 3), trunk(12, -3)), 1)
    flight = Flight(course, None)
    flight.stack = FlightStack(
        flight.stack.perception, PilotSettings(**limits_of(course, None) | settings), course.vehicle
    )
    flight.stack.take(events.Goal(0.0, np.array([goal_m], float)))
    return flight


@pytest.mark.parametrize(
    ("z_m", "climb", "reached_m"), [(3, True, 3), (0.9, True, 0.9), (0, True, 1.5), (3, False, 1.5)]
)
def test_a_goals_height_is_flown_unless_it_is_zero_or_climbing_is_off(z_m, climb, reached_m):
    places_m = flown(sent_to((8, 0, z_m), climb=climb), 10)
    assert places_m[-1] == pytest.approx((8, 0, reached_m), abs=0.5)
    assert places_m[-1, 2] == pytest.approx(reached_m, abs=0.25)


def test_a_goal_over_the_ceiling_is_flown_under_it_and_named():
    flight = sent_to((8, 0, 9), ceiling_above_m=1.0)
    assert 2.2 < flown(flight, 8)[:, 2].max() < 2.7
    picture = flight.simulator.picture(flight.simulator.truth)
    now_s = picture.truth.time_s
    assert OUT_OF_BOUNDS in flight.stack.take(events.Frame(now_s, now_s, picture.image_rgb, picture.camera)).notices


@pytest.mark.parametrize(("base_m", "height_m", "over"), [(0, 1.7, True), (1.3, 6, False)])
def test_it_goes_over_or_under_what_has_no_way_round(base_m, height_m, over):
    flight = Flight(Course(world_with(wall(7, 0, 60) | {"base_m": base_m, "height_m": height_m}, course_m=12), 1), None)
    places_m = flown(flight)
    assert flight.simulator.referee.verdict.outcome == "goal"
    assert (places_m[np.abs(places_m[:, 0] - 7).argmin(), 2] > 1.5) == over


def test_a_door_is_taken_and_a_slit_ends_in_stuck():
    def outcome(gap_m):
        posts = [wall(4, side * (0.5 + gap_m / 2), 1) for side in (-1, 1)]
        hall = world_with(*posts, size_m=[12, 2.2], course_m=7, room_height_m=2.6)
        return Flight(Course(hall, 1, speed_cap_mps=1.5, use_depth=True), None).run().outcome

    assert (outcome(0.9), outcome(0.35)) == ("goal", "stuck")


def test_it_leaves_a_dead_end():
    high = {"height_m": 7}
    walls = wall(10, 0, 5) | high, wall(7.5, 2.5, 5, 0) | high, wall(7.5, -2.5, 5, 0) | high
    assert Flight(Course(world_with(*walls, course_m=16), 1), None).run().outcome == "goal"


def test_a_follower_climbs_after_its_leader():
    flight, follower = sent_to((0, 0, 0)), Follower(3.0)
    leader = SimpleNamespace(id=1, steadiness=1.0, velocity_mps=np.array([1.2, 0, 0.2]))
    while (now_s := flight.simulator.truth.time_s) < 10:
        leader.seen_s, leader.position_m = now_s, np.array([3, 0, 1.5]) + now_s * leader.velocity_mps
        goal = follower.goal(flight.simulator.truth, [leader])
        flight.stack.take(events.FollowGoal(now_s, goal.position_m, goal.yaw_rad, 3.0))
        flight.step()
    behind_m, _, under_m = leader.position_m - flight.simulator.truth.position_m
    assert (2 < behind_m < 6, abs(under_m) < 1) == (True, True)
