"""Flights that need range from motion: setting off, things off the ground, other heights, and depth."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from scenes import trunk, wall, world_with

from synfly.flights.flight import Flight
from synfly.flights.flight_log import FlightLog
from synfly_core import InputError
from synfly_flight import events
from synfly_flight.depth_input import LOST
from synfly_flight.pilot.looking import RISE_M
from synfly_sim import Style, World
from synfly_sim.course import Course

BOOM = {"class": "boom", "shape": "box", "length_m": 0.25, "width_m": 40, "height_m": 0.4, "base_m": 1.25}


def track(flight, seconds):
    states = []
    while flight.simulator.truth.time_s < seconds and not flight.simulator.referee.verdict:
        flight.step()
        states.append(flight.simulator.truth)
    return np.array([[state.time_s, *state.position_m] for state in states]).T


@pytest.mark.parametrize("style", Style)
def test_a_hover_rises_to_look_and_then_sets_off(style):
    _, x, _, z = track(Flight(Course(world_with(trunk(9, 3)), 4, style), None), 5)
    assert z[x < 0.3].max() > 1.55
    assert np.abs(z - 1.5).max() < 2 * RISE_M
    assert x[-1] > 2


def test_a_vehicle_that_holds_its_own_altitude_sets_off_by_a_sidestep():
    flight = Flight(Course(world_with(trunk(9, 3)), 4), None)
    accept = flight.guard.accept
    flight.guard.accept = lambda now_s, setpoint: accept(now_s, replace(setpoint, altitude_m=1.5, climb_mps=0.0))
    assert track(flight, 6)[1, -1] > 5


def test_it_flies_level_while_it_is_sure():
    hall = world_with(room_height_m=6, size_m=[50, 12])
    time_s, x, _, z = track(Flight(Course(hall, 1, use_depth=True), None), 9)
    assert x[-1] > 20
    assert np.abs(z[time_s > 3] - 1.5).max() < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_it_leaves_its_height_to_pass_what_does_not_stand_on_the_ground(seed):
    flight = Flight(Course(world_with(BOOM | {"yaw_deg": 0, "at_m": [[8, 0]]}, course_m=11), seed), None)
    _, x, _, z = track(flight, 30)
    assert flight.simulator.referee.verdict.outcome == "goal"
    assert abs(z[np.abs(x - 8).argmin()] - 1.5) > 0.4


@pytest.mark.parametrize("style", [Style.CRUDE, Style.RANDOMISED])
def test_it_does_not_set_off_into_a_bare_wall(style):
    flight = Flight(Course(world_with(wall(1.3, 0, 40) | {"height_m": 9}), 0, style), None)
    track(flight, 8)
    assert flight.simulator.referee.verdict is None


@pytest.mark.parametrize("height_m", [0.5, 4, 10])
def test_no_flying_height_is_configured(height_m):
    poles = [trunk(6, 0) | {"height_m": 15}, trunk(11, 1) | {"height_m": 15}]
    course = Course(world_with(*poles, course_m=15, flying_height_m=height_m), 2)
    assert Flight(course, None).run().outcome == "goal"


def test_a_model_that_answers_from_one_frame_keeps_its_heights_and_takes_no_depth():
    with pytest.raises(InputError, match="flying height of 4 m"):
        Flight(Course(world_with(flying_height_m=4)), "collision")
    with pytest.raises(InputError, match="cannot use depth"):
        Flight(Course(world_with(), use_depth=True), "collision")


def test_losing_depth_is_reported_and_the_flight_goes_on_by_colour():
    flight = Flight(Course(World.load("forest", 20), 1, use_depth=True), None, log := FlightLog())
    track(flight, 2)
    assert not any(LOST in moment.reason for moment in log.moments)
    picture = flight.simulator.picture
    flight.simulator.picture = lambda state: replace(picture(state), depth_m=lambda: None)
    assert flight.run().outcome == "goal"
    assert LOST in log.moments[-1].reason


def test_a_thing_that_moves_is_judged_where_it_is_at_the_time():
    crossing = wall(10, -14, 8) | {"velocity_mps": [0, 3.5]}
    assert Flight(Course(world_with(crossing | {"velocity_mps": [0, 0]})), "blind").run().outcome == "goal"
    assert Flight(Course(world_with(crossing)), "blind").run().outcome == "crash"


def test_odometry_that_lags_the_images_is_named_and_nothing_is_flown():
    flight, delayed = Flight(Course(world_with(), 1), None, log := FlightLog()), deque(maxlen=15)
    take = flight.stack.take

    def lagging(event):
        if isinstance(event, events.Odometry):
            delayed.append(event.state)
            event = replace(event, state=delayed[0])
        return take(event)

    flight.stack.take = lagging
    assert np.abs(track(flight, 3)[1]).max() < 0.5
    assert "range cannot be measured" in log.moments[-1].reason
