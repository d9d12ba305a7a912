import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motion_primitives import Primitives, View
from synfly_core import InputError
from synfly_core.frames import yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight import Fault, Mode, Pilot, PilotSettings, Sight

PRIMITIVES, VIEW, STEP_S = Primitives(), View(-math.pi / 4, math.pi / 4), 1 / 30
FAR = np.array([[50.0, 0.0]])


class PointMass:
    """A vehicle that does exactly as it is told, in open space unless given probabilities."""

    def __init__(self, speed=0.0, yaw=0.0, goal=FAR, **settings):
        self.pilot = Pilot(PRIMITIVES, PilotSettings(**settings))
        self.time_s, self.yaw, self.position = 100.0, yaw, np.array([0, 0, 1.5])
        self.velocity, self.push = yaw_rotation(yaw) @ [speed, 0, 0], np.zeros(3)
        if goal is not None:
            self.pilot.set_goal(goal)

    def step(self, probabilities=0.0, odometry=True, image=True):
        self.time_s += STEP_S
        state = VehicleState(self.time_s, self.position, yaw_rotation(self.yaw), self.velocity)
        if odometry:
            self.pilot.observe_odometry(self.time_s, state)
        command = self.pilot.watch(self.time_s)
        if image:
            hidden = VIEW.blocks(PRIMITIVES, self.velocity @ state.world_from_body, np.zeros(3))
            self.pilot.observe_image(self.time_s)
            sight = Sight(self.time_s, self.time_s, state, np.where(hidden, 1.0, probabilities), VIEW)
            command = self.pilot.decide(self.time_s, sight)
        if command and command.setpoint:
            self.acceleration = np.append(command.setpoint.acceleration_world_mps2, 0)
            self.yaw += np.clip(math.remainder(command.setpoint.yaw_rad - self.yaw, math.tau), -0.06, 0.06)
        self.velocity = self.velocity + (getattr(self, "acceleration", 0) + self.push) * STEP_S
        self.position = self.position + self.velocity * STEP_S
        return command

    def fly(self, seconds, **inputs):
        return [self.step(**inputs) for _ in range(round(seconds / STEP_S))]

    @property
    def speed(self):
        return np.linalg.norm(self.velocity)


@pytest.mark.parametrize("cap", [0.5, 0.8, 1.5, 3.5])
@pytest.mark.parametrize("goal", [(12, 0), (-5, 4), (0.3, -1.2)])
def test_it_reaches_any_goal_under_the_cap_and_stays(cap, goal):
    vehicle, speeds = PointMass(goal=np.array([goal], float), speed_cap_mps=cap), []
    for _ in range(round((8 + 20 / cap) / STEP_S)):
        command = vehicle.step()
        speeds.append(vehicle.speed)
    assert (command.mode, command.reason) == (Mode.ARRIVED, "at the goal")
    assert math.dist(vehicle.position[:2], goal) < 0.55
    assert max(speeds) <= 1.02 * cap


@given(st.integers(0, 10**6), st.floats(0, 4.5), st.floats(-3, 3))
def test_it_never_flies_a_refused_primitive_nor_gains_speed_past_the_cap_or_the_view(seed, speed, yaw):
    rng = np.random.default_rng(seed)
    probabilities = rng.choice([0.0, 0.049, 0.05, 0.6, np.nan], 121, p=rng.dirichlet([0.5] * 5))
    command = PointMass(speed, yaw, goal=rng.normal(0, 20, (1, 2))).step(probabilities)
    forward, left = command.setpoint.acceleration_world_mps2 @ yaw_rotation(yaw)[:2, :2]
    if command.mode is Mode.FLYING:
        assert probabilities[command.primitive] < 0.05
        assert (forward, left) == pytest.approx(PRIMITIVES.targets_mps2[command.primitive])
        assert math.hypot(speed + 0.4 * forward, 0.4 * left) <= max(3.5, speed)
        assert abs(math.atan2(0.4 * left, speed + 0.4 * forward + 0.03)) < math.pi / 4
    else:
        assert forward <= 1e-9


def test_with_nothing_free_it_slows_by_the_least_likely_collision_or_else_straight():
    probabilities = np.full(121, 0.9)
    probabilities[[11 * 0 + 7, 11 * 10 + 5]] = 0.2, 0.06
    command = PointMass(3.0).step(probabilities)
    assert (command.mode, command.reason, command.primitive) == (Mode.BRAKING, "no primitive is free", 7)
    assert PointMass(3.0, yaw=1).step(np.nan).setpoint.acceleration_world_mps2 == pytest.approx(
        -2 * yaw_rotation(1)[:2, 0]
    )


def test_with_a_goal_behind_it_turns_before_it_moves():
    vehicle = PointMass(goal=-FAR)
    assert {command.reason for command in vehicle.fly(1)} == {"turning to face the goal"}
    assert vehicle.speed == 0
    vehicle.fly(4)
    assert vehicle.velocity[0] < -3


def test_walled_in_it_turns_on_the_spot_and_leaves_by_the_first_way():
    vehicle = PointMass()
    assert {command.mode for command in vehicle.fly(1, probabilities=1.0)} == {Mode.SEARCHING}
    assert (vehicle.speed, abs(vehicle.yaw) > 1) == (0, True)
    assert vehicle.step().mode is Mode.SEARCHING  # one good frame is not believed
    assert vehicle.fly(0.2)[-1].reason == "going round an obstacle"


def test_it_follows_a_path_and_a_repeat_of_it_resets_nothing():
    path = np.array([[6.0, 0], [6, 6], [0, 6]])
    vehicle, track = PointMass(goal=path), []
    for _ in range(600):
        vehicle.pilot.set_goal(path.copy())
        command = vehicle.step()
        track.append(vehicle.position[:2])
    assert command.mode is Mode.ARRIVED
    assert all(min(math.dist(place, corner) for place in track) < 1.5 for corner in path)


def test_each_engagement_needs_a_new_goal_and_holds_its_own_altitude():
    vehicle = PointMass()
    assert vehicle.step().mode is Mode.FLYING
    vehicle.pilot.set_engaged(False)
    vehicle.pilot.set_goal(FAR)
    assert vehicle.step().reason == "not engaged"
    vehicle.position[2] = 1.7
    vehicle.step()
    vehicle.pilot.set_engaged(True)
    vehicle.position[2] = 1.6
    assert vehicle.step().reason == "no goal"
    vehicle.pilot.set_goal(FAR)
    vehicle.pilot.set_engaged(True)
    command = vehicle.step()
    assert (command.mode, command.setpoint.altitude_m) == (Mode.FLYING, 1.7)


def test_with_no_word_on_engagement_the_grounds_altitude_is_not_kept():
    vehicle = PointMass(goal=None)
    for height in np.linspace(0, 1.5, 100):
        vehicle.position[2] = height
        vehicle.step()
    vehicle.pilot.set_goal(FAR)
    assert vehicle.step().setpoint.altitude_m == pytest.approx(1.5)


def test_the_held_altitude_moves_with_a_jump_of_the_estimate():
    vehicle = PointMass()
    vehicle.step()
    vehicle.position = vehicle.position + np.array([0, 0, 2])
    command = vehicle.step()
    assert (command.fault, command.setpoint.altitude_m) == (Fault.ODOMETRY_JUMPED, 3.5)


def test_a_hover_holds_its_place_in_a_wind():
    vehicle = PointMass(goal=None)
    vehicle.push = np.array([0.3, -0.3, 0])
    vehicle.fly(30)
    assert np.hypot(*vehicle.position[:2]) < 0.25


@pytest.mark.parametrize("images", [True, False])
def test_without_odometry_it_brakes_to_a_stop_and_no_further(images):
    vehicle = PointMass()
    vehicle.fly(3)
    commands = vehicle.fly(20, odometry=False, image=images)
    assert commands[8].fault is Fault.ODOMETRY_MISSING
    assert commands[8].setpoint.acceleration_world_mps2 == pytest.approx([-2, 0], abs=0.1)
    assert commands[-1].setpoint.acceleration_world_mps2.tolist() == [0, 0]
    assert vehicle.speed < 0.15


def test_before_any_odometry_there_is_no_altitude_to_command():
    command = PointMass().step(odometry=False)
    assert (command.fault, command.setpoint) == (Fault.ODOMETRY_MISSING, None)


def test_a_goal_with_nan_is_refused():
    with pytest.raises(InputError, match="NaN"):
        PointMass(goal=np.array([[np.nan, 0]]))


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"max_acceleration_mps2": 2.5}, "commands up to 2.83"),
        ({"brake_mps2": 1.0}, "ends past what this model looks at"),
    ],
)
def test_limits_that_the_primitives_were_not_judged_by_are_refused(limits, cause):
    with pytest.raises(InputError, match=cause):
        Pilot(Primitives(), PilotSettings(**limits))
    assert Pilot(Primitives(), PilotSettings(speed_cap_mps=1.5, brake_mps2=1.0)).watch(0.0).mode is Mode.BRAKING
