import numpy as np
import pytest

from synfly_core.frames import IDENTITY, ORIGIN
from synfly_core.state import VehicleState
from synfly_sim.estimator import Estimator
from synfly_sim.referee import Referee


@pytest.mark.parametrize(("wanders_s", "ends_s"), [(0, 50), (60, 90), (999, 150)])
def test_a_flight_gets_longer_only_while_it_finds_new_ground(wanders_s, ends_s):
    referee = Referee(0, np.array([10.0, 0, 0]), None, 0.2, 1.0, by_contact=True)
    for time_s in np.arange(0, 200, 0.5):
        referee.observe(VehicleState(time_s, np.array([0, min(time_s, wanders_s), 0]), IDENTITY, ORIGIN))
    assert (referee.verdict.outcome, referee.verdict.duration_s) == ("timeout", pytest.approx(ends_s, abs=1))


def test_an_estimator_drifts_by_its_share_of_the_way():
    truth = VehicleState(0.0, ORIGIN, IDENTITY, np.array([2.0, 0, 0]))
    sound, drifting = (Estimator(np.random.default_rng(1), drift) for drift in (0.0, 0.02))
    for _ in range(500):
        error_m = drifting.odometry(truth, 0.1).position_m - sound.odometry(truth, 0.1).position_m
    assert np.linalg.norm(error_m) == pytest.approx(2.0)
