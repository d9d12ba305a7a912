import math

import numpy as np
import pytest

from synfly_flight.pilot.patience import Patience

GOAL_M = np.array([10.0, 0.0, 1.5])


def after(seconds, place_m, doubtful=False):
    """The patience, and how often it balked, once the vehicle has been at `place_m(time_s)` for so long."""
    patience = Patience(GOAL_M)
    times_s = np.arange(1, 1 + seconds, 0.1)
    return patience, sum(patience.balks(time_s, np.array(place_m(time_s)), False, doubtful) for time_s in times_s)


def test_a_long_way_round_on_new_ground_is_not_given_up():
    patience, balks = after(120, lambda time_s: (0, time_s, 1.5))
    assert (patience.wears_thin, balks) == (False, 0)


def test_a_slow_approach_is_not_given_up_though_its_route_is_in_doubt():
    assert not after(40, lambda time_s: (time_s / 5, 0, 1.5), doubtful=True)[0].spent


def test_a_vehicle_that_is_held_up_balks_and_then_gives_up_until_another_goal_comes():
    patience, balks = after(40, lambda time_s: (0, 0, 1.5))
    assert (patience.spent, patience.has_circled, balks >= 5) == (True, False, True)
    assert (patience.is_for(GOAL_M), patience.is_for(GOAL_M + 0.01)) == (True, False)


def test_one_lap_of_the_goal_is_enough():
    patience, _ = after(24, lambda time_s: (10 + 3 * math.cos(time_s / 3), 3 * math.sin(time_s / 3), 1.5))
    assert (patience.spent, patience.has_circled) == (True, True)


@pytest.mark.parametrize(("degrees", "given_up"), [(150, False), (210, True)])
def test_old_ground_is_given_up_sooner_half_way_round_the_goal_though_the_vehicle_closed_in(degrees, given_up):
    def place_m(time_s):
        done = min(time_s / 10, 1)
        bearing_rad = np.pi + np.radians(degrees) * done
        return GOAL_M + (6 - 3 * done) * np.array([np.cos(bearing_rad), np.sin(bearing_rad), 0])

    assert after(30, place_m)[0].spent == given_up
