from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synfly_core.frames import CAMERA_FROM_OPTICAL, rotation_from_rpy, yaw_rotation
from synfly_core.state import VehicleState, is_optical
from synfly_core.twist import TwistCheck
from synfly_io.bags import Bag
from synfly_io.motion_messages import state_from_odometry

RATES_HZ = st.sampled_from([10, 20, 50, 200])


def circling(rate_hz, speed_mps, seconds=1.5):
    for time_s in np.arange(0, seconds, 1 / rate_hz):
        turn = yaw_rotation(speed_mps * time_s / 20)
        yield VehicleState(time_s, turn @ (0, -20, 1.5), turn, turn @ (speed_mps, 0, 0))


@given(RATES_HZ, st.floats(0.8, 10), st.sampled_from([0, 1]), st.floats(1, 5.2))
def test_an_empty_or_turned_twist_gives_way_to_the_poses_velocity(rate_hz, speed_mps, scale, turn_rad):
    check = TwistCheck()
    for state in circling(rate_hz, speed_mps if scale == 0 else min(speed_mps, rate_hz / 8)):
        twist_mps = scale * yaw_rotation(turn_rad) @ state.velocity_world_mps
        mended = check.mended(replace(state, velocity_world_mps=twist_mps))
    assert (check.replaced, check.pose_lags) == (True, False)
    assert mended.velocity_world_mps == pytest.approx(state.velocity_world_mps, abs=0.04 * speed_mps)


@given(RATES_HZ, st.floats(0, 10), st.floats(-30, 30))
def test_a_sound_twist_is_kept_through_a_step_of_the_pose(rate_hz, speed_mps, step_m):
    check = TwistCheck()
    for state in circling(rate_hz, speed_mps):
        check.mended(state.moved(0.0, np.array([step_m * (state.time_s > 0.7), 0, 0])))
        assert (check.replaced, check.pose_lags) == (False, False)


def test_a_jump_is_not_taken_for_speed_where_the_twist_is_empty():
    check = TwistCheck()
    for state in circling(30, 2.0):
        jumped = state.moved(0.0, np.array([5.0 * (state.time_s > 0.7), 0, 0]))
        assert check.mended(replace(jumped, velocity_world_mps=np.zeros(3))).speed_mps < 2.1


@given(st.floats(-0.7, 0.7), st.floats(-0.7, 0.7), st.floats(-3, 3))
def test_optical_axes_are_told_from_a_banked_body(roll_rad, pitch_rad, yaw_rad):
    state = VehicleState(0.0, np.zeros(3), rotation_from_rpy(roll_rad, pitch_rad, yaw_rad), np.zeros(3))
    assert not is_optical("base_link", state)
    camera = rotation_from_rpy(roll_rad / 4, pitch_rad * 0.7, yaw_rad) @ CAMERA_FROM_OPTICAL
    assert is_optical("cam0", replace(state, world_from_body=camera))


def test_a_real_robots_odometry_raises_no_alarm(data):
    bag, check, speeds_mps = Bag(data / "bags/jackal_odom_imu_ros1"), TwistCheck(), []
    topic = min(topic for topic, kind in bag.types.items() if kind.endswith("/Odometry"))
    for entry in bag.read({topic}):
        speeds_mps.append(check.mended(state_from_odometry(entry.message, entry.recorded_s)).speed_mps)
        assert (check.replaced, check.pose_lags) == (False, False)
    assert max(speeds_mps) > 0.3
