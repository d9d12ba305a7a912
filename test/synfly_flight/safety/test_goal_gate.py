"""What becomes of a goal when the odometry, or the stack itself, has a break."""

import math

import numpy as np
import pytest

from genesis_perception.collision.baselines import Blind
from synfly_core import Camera
from synfly_core.frames import yaw_rotation
from synfly_core.state import VehicleState
from synfly_core.vehicle import Vehicle
from synfly_flight import FlightStack, Mode, PilotSettings, events

CAMERA, STEP_S = Camera.from_fov(64, 48, 90), 0.05
GOAL_M = np.array([[30.0, 0.0]])


class Hover:
    """It stays at one place 20 m from the estimator's origin, whatever it is told."""

    def __init__(self):
        self.stack, self.now_s = FlightStack(Blind(), PilotSettings(), Vehicle()), 50.0
        self.yaw_rad, self.position_m = 0.0, np.array([20.0, 0.0, 1.5])
        self._rng = np.random.default_rng(0)
        self.stack.take(events.Engaged(self.now_s, True))
        self.run(0.2)
        self.give_goal()

    def give_goal(self):
        self.stack.take(events.Goal(self.now_s, GOAL_M, self.now_s))

    def run(self, seconds, odometry=True):
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            state = VehicleState(self.now_s, self.position_m, yaw_rotation(self.yaw_rad), np.zeros(3))
            if odometry:
                self.stack.take(events.Odometry(self.now_s, state))
            image = self._rng.integers(256, size=(48, 64, 3), dtype=np.uint8)
            command = self.stack.take(events.Frame(self.now_s, self.now_s, image, CAMERA)).command
        return command


def test_a_goal_is_carried_across_a_small_correction():
    hover = Hover()
    assert hover.run(0.5).mode is Mode.FLYING
    hover.yaw_rad, hover.position_m = 0.45, np.array([20.5, -0.6, 1.5])
    hover.run(0.7)
    hover.give_goal()  # a repeat resets nothing
    for _ in range(100):  # it drifts to where the goal physically is
        hover.position_m = hover.position_m + 0.1 * np.array([math.cos(0.45), math.sin(0.45), 0])
        command = hover.run(STEP_S)
    assert command.mode is Mode.ARRIVED


@pytest.mark.parametrize("silence_s", [0, 0.5, 3])
@pytest.mark.parametrize(("yaw_rad", "position_m"), [(0.0, (0, 0, 0)), (0.0, (17, 0, 1.5)), (1.5, (20, 0, 1.5))])
def test_a_goal_is_dropped_after_a_restart_until_it_is_sent_anew(silence_s, yaw_rad, position_m):
    hover = Hover()
    hover.run(silence_s + STEP_S, odometry=not silence_s)
    hover.yaw_rad, hover.position_m = yaw_rad, np.array(position_m, float)
    assert "the estimator restarted" in hover.run(2).reason
    hover.give_goal()
    assert hover.run(0.1).mode in (Mode.FLYING, Mode.SEARCHING)


def test_a_goal_outlasts_a_silence_of_the_odometry():
    hover = Hover()
    hover.run(3, odometry=False)
    hover.position_m = np.array([20.3, 0.2, 1.4])
    assert hover.run(0.7).mode is Mode.FLYING


def test_a_goal_does_not_outlast_a_stall_in_which_the_engagement_may_have_ended():
    hover = Hover()
    hover.run(0.2)
    hover.now_s += 3
    assert "avoid stalled" in hover.run(1).reason
