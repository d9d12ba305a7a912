import math

import numpy as np
import pytest

from synfly_core.state import VehicleState
from synfly_flight import Guard, GuardSettings, Setpoint
from synfly_flight.safety.alignment import Alignment
from synfly_sim.quadcopter import Quadcopter

STEP_S = 1 / 60


class Guarded:
    def __init__(self, seed=0, height_m=1.5, **settings):
        self.vehicle = Quadcopter(np.array([0, 0, height_m]), np.random.default_rng(seed))
        self.guard, self.states = Guard(GuardSettings(**settings), self.vehicle.state), []

    def fly(self, seconds, acceleration=None, altitude_m=1.5, climb_mps=0.0):
        for _ in range(round(seconds / STEP_S)):
            state = self.vehicle.state
            if acceleration is not None:
                self.guard.accept(state.time_s, Setpoint(np.array(acceleration, float), altitude_m, 0.7, climb_mps))
            target = self.guard.target(state.time_s, state)
            self.vehicle.step(target, STEP_S)
            self.states.append(self.vehicle.state)
        return target


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("cap", [1.5, 3.5])
def test_a_wild_setpoint_is_held_to_the_limits_the_altitude_and_the_yaw(seed, cap):
    flight = Guarded(seed, speed_cap_mps=cap)
    assert np.linalg.norm(flight.fly(0.1, [50, 50]).acceleration_world_mps2) == pytest.approx(3)
    flight.fly(15, [50, 50])
    assert 0.93 * cap < flight.states[-1].speed_mps <= max(state.speed_mps for state in flight.states) < cap + 0.25
    assert max(abs(state.position_m[2] - 1.5) for state in flight.states) < 0.1
    assert flight.states[-1].yaw_rad == pytest.approx(0.7)


@pytest.mark.parametrize("seed", range(4))
def test_when_avoid_goes_quiet_it_brakes_and_holds(seed):
    flight = Guarded(seed)
    flight.fly(3, [2, 0])
    target = flight.fly(0.29)
    assert (target.holding, target.acceleration_world_mps2[0]) == ("avoid is quiet", pytest.approx(-2, abs=0.05))
    flight.fly(4)
    stopped_m = flight.states[-1].position_m
    flight.fly(30)
    assert math.dist(stopped_m, flight.states[-1].position_m) < 0.25
    assert not flight.fly(0.1, [1, 0]).holding


@pytest.mark.parametrize(
    ("setpoint", "cause"), [(([np.nan, 0], 1.5), "NaN"), (([1, 0], np.inf), "NaN"), (([1, 0], 0.0), "altitude")]
)
def test_a_mad_setpoint_is_not_flown(setpoint, cause):
    flight = Guarded()
    assert cause in flight.fly(3, *setpoint).holding
    assert math.dist(flight.states[-1].position_m, (0, 0, 1.5)) < 0.15


@pytest.mark.parametrize("offset_m", [-0.95, -0.39, -0.1, 0.7, 1.9])
@pytest.mark.parametrize("climb_mps", [-5, 0, 5])
def test_no_setpoint_takes_it_through_the_floor_or_the_ceiling(offset_m, climb_mps):
    flight = Guarded(height_m=0.8)
    flight.fly(6, [0, 0], 0.8 + offset_m, climb_mps)
    heights_m = [state.position_m[2] for state in flight.states]
    assert 0.55 < min(heights_m) <= max(heights_m) < 1.42


def test_the_floor_and_the_ceiling_can_be_widened():
    flight = Guarded(floor_below_m=1, ceiling_above_m=2)
    for altitude_m in (3.4, 0.6):
        flight.fly(8, [0, 0], altitude_m)
        assert flight.states[-1].position_m[2] == pytest.approx(altitude_m, abs=0.05)


def test_the_fence_stops_the_vehicle_inside_and_lets_it_come_back():
    flight = Guarded(fence_radius_m=10)
    flight.fly(30, [2, 0.5])
    assert 8.5 < max(np.hypot(*state.position_m[:2]) for state in flight.states) < 10.1
    flight.fly(3, [-1, -0.25])
    assert np.hypot(*flight.states[-1].position_m[:2]) < 7


def test_a_reset_of_the_controllers_estimate_does_not_move_the_vehicle():
    before = VehicleState(0.0, np.array([0, 0, 1.5]), np.eye(3), np.zeros(3))
    guard = Guard(GuardSettings(), before)
    guard.target(0.02, before)
    target = guard.target(0.04, before.moved(1.0, np.array([5, 5, 3.0])))
    assert target.velocity_world_mps == pytest.approx([0, 0, 0])
    assert target.yaw_rad == pytest.approx(1.0)


def test_alignment_follows_drift_and_holds_on_a_jump():
    alignment = Alignment(0.25)

    def run(start_s, end_s, yaw_of, height_m=0.8, velocity_turn=0.0):
        for time_s in np.arange(start_s, end_s, 0.02):
            controller = VehicleState(time_s, np.array([time_s, 0, 1.5]), np.eye(3), np.array([2.0, 0, 0]))
            estimate = controller.moved(yaw_of(time_s), np.array([3, 4, height_m]))
            velocity = estimate.moved(velocity_turn, np.zeros(3)).velocity_world_mps
            alignment.observe(
                time_s, VehicleState(time_s, estimate.position_m, estimate.world_from_body, velocity), controller
            )
        return alignment.veto(end_s)

    assert "missing" in alignment.veto(0)
    assert run(0, 20, lambda time_s: 3 + 0.02 * time_s) == ""
    setpoint = alignment.to_controller(Setpoint(np.array([math.cos(3.4), math.sin(3.4)]), 2.3, 3.4))
    assert (*setpoint.acceleration_world_mps2, setpoint.altitude_m) == pytest.approx((1, 0, 1.5), abs=0.03)
    assert "jumped" in run(20, 20.02, lambda _: 2.5)
    assert run(20.02, 22, lambda _: 2.5) == ""
    assert "jumped" in run(22, 22.02, lambda _: 2.5, height_m=1.3)
    assert "disagree on velocity" in run(22.02, 24, lambda _: 2.5, height_m=1.3, velocity_turn=1)
    assert "missing" in alignment.veto(24.3)
