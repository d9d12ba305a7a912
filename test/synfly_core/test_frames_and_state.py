import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from synfly_core import frames
from synfly_core.state import StateHistory, VehicleState

angles = st.tuples(st.floats(-1.5, 1.5), st.floats(-1.5, 1.5), st.floats(-3.1, 3.1))


def state(time_s, x=0.0, speed=0.0, yaw=0.0):
    return VehicleState(time_s, np.array([x, 0, 1.5]), frames.yaw_rotation(yaw), np.array([speed, 0, 0]))


@given(angles)
def test_rotations_agree_with_scipy(rpy):
    expected, rotation = Rotation.from_euler("xyz", rpy), frames.rotation_from_rpy(*rpy)
    assert rotation == pytest.approx(expected.as_matrix())
    assert frames.yaw_of(rotation) == pytest.approx(rpy[2])
    for quaternion in (expected.as_quat(), -expected.as_quat(), frames.quaternion_from_rotation(rotation)):
        assert frames.rotation_from_quaternion(*quaternion) == pytest.approx(rotation, abs=1e-7)


def test_north_east_down_by_known_cases():
    assert frames.swap_ned([1, 2, 3]).tolist() == [2, 1, -3]
    assert frames.swap_ned_yaw(0) == pytest.approx(math.pi / 2)  # north
    # Heading east, nose up by 0.1, and the right side down by 0.2.
    attitude = frames.swap_ned_attitude(frames.rotation_from_rpy(0.2, 0.1, math.pi / 2))
    assert attitude == pytest.approx(frames.rotation_from_rpy(0.2, -0.1, 0))


def test_the_state_at_a_frames_time_lies_between_its_neighbours():
    history = StateHistory()
    history.restart(state(1.0, 0, 1, yaw=3.1))
    history.add(state(1.1, 1, 2, yaw=-3.1))
    between = history.at(1.05)
    assert (between.position_m[0], between.speed_mps, abs(between.yaw_rad)) == pytest.approx((0.5, 1.5, math.pi))
    assert (history.at(0).time_s, history.at(9).time_s) == (1.0, 1.1)


@pytest.mark.parametrize(
    ("imu", "expected"),
    [
        (None, 1.0),
        ((1.4, 0, 9.81), 1.4),
        ((-1, 0, 9.81), 1.0),
        ((2, 0, -9.81), 1.0),
        ((0.2, 0, 1), 1.0),
        ((np.nan, 0, 9.81), 1.0),
    ],
    ids=["none", "sound", "turned", "upside down", "in g", "NaN"],
)
def test_acceleration_comes_from_a_sound_imu_or_else_the_velocity(imu, expected):
    history = StateHistory()
    history.restart(state(0))
    for time_s in np.arange(0.02, 3, 0.02):
        if imu:
            history.add_imu(time_s, np.array(imu))
        history.add(state(time_s, speed=time_s))
    assert history.newest.acceleration_world_mps2 == pytest.approx([expected, 0, 0], abs=0.01)
    assert history.at(0).time_s > 1.9


def test_a_jump_is_what_no_flight_explains():
    assert not state(0.2, 0.7, 3.5).jumped_from(state(0, 0, 3.5))
    assert state(0.02, 1.0, 3.5).jumped_from(state(0, 0, 3.5))
    assert state(0.02, yaw=1).jumped_from(state(0))
