import json
import math
from dataclasses import replace

import numpy as np
import pytest

from mav_detector import Detection, Tracker
from mav_detector.follower import Follower
from motion_primitives import Primitives, View
from synfly_core import Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, IDENTITY, ORIGIN, yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight import Mode, Pilot, PilotSettings, Sight

CAMERA = Camera.from_fov(640, 480, 90)


def box_of(place_m, attitude=IDENTITY, camera=CAMERA, rng=None):
    optical = np.asarray(place_m, float) @ attitude @ CAMERA_FROM_OPTICAL
    across = np.cross((0, 1, 0), optical) / np.hypot(optical[0], optical[2]) / 4
    (left, y), (right, _) = camera.project(np.array([optical - across, optical + across])) + 0.5
    return Detection(tuple(np.array([left, y - 5, right, y + 5]) + (rng.normal(0, 0.7, 4) if rng else 0)), 0.9, "drone")


@pytest.mark.parametrize("camera", [CAMERA, Camera.from_fov(640, 480, 140, fisheye=True)], ids=["pinhole", "fisheye"])
@pytest.mark.parametrize("seed", range(5))
def test_ids_last_through_a_crossing_a_turn_and_missed_frames(seed, camera):
    rng, tracker, ids = np.random.default_rng(seed), Tracker(0.5), [set(), set()]
    for step in range(90):
        time_s, attitude = step / 30, yaw_rotation(0.3 * math.sin(step / 8))
        places = [(5, 1.5 - time_s, 0.3), (6, time_s - 1.5, -0.2)]
        seen = [index for index in rng.permutation(2) if step < 5 or step == 89 or rng.random() > 0.25]
        tracks = tracker.update(
            time_s, [box_of(places[index], attitude, camera, rng) for index in seen], camera, attitude
        )
        for index, track in zip(seen, tracks, strict=True):
            ids[index].add(track.id)
    assert [len(found) for found in ids] == [1, 1]
    first = tracks[seen.index(0)]
    assert first.position_m == pytest.approx(places[0], abs=0.35)
    assert first.velocity_mps == pytest.approx((0, -1, 0), abs=0.8)
    assert tracker.update(5.0, [box_of(places[0])], camera)[0].id not in ids[0]


def test_a_follower_waits_to_be_sure_holds_when_lost_and_is_not_led_off():
    tracker, follower, here_m, goals = Tracker(0.5), Follower(4.0), np.array([0, 0, 1.5]), []
    for step in range(110):
        places = [(7, 0, 0)] if step < 20 or step >= 90 else [(25, 18, 0)] if step > 50 else []
        tracker.update(step / 30, list(map(box_of, places)), CAMERA, IDENTITY, here_m)
        goals.append(follower.goal(VehicleState(step / 30, here_m, IDENTITY, ORIGIN), tracker.tracks))
    assert goals[:9] == [None] * 9
    for step in (19, 30, 109):
        assert (*goals[step].position_m, goals[step].yaw_rad) == pytest.approx((3, 0, 1.5, 0), abs=0.1)
    assert all("lost" in goal.reason and np.array_equal(goal.position_m, here_m) for goal in goals[42:99])


def test_a_flickering_false_alarm_is_never_followed_and_a_faint_leader_is_kept():
    tracker, follower, state = Tracker(0.5), Follower(4.0), VehicleState(0.0, ORIGIN, IDENTITY, ORIGIN)
    for step in range(150):
        leader, ghost = [box_of((7, 0, 0))] * (step >= 50), [box_of((4, 2, 0))] * (step % 3 > 0)
        tracks = tracker.update(step / 30, ghost + leader * (step < 70), CAMERA, IDENTITY, faint=leader * (step >= 70))
        goal = follower.goal(replace(state, time_s=step / 30), tracker.tracks)
        assert (goal is None) if step < 59 else (goal.position_m[0] == pytest.approx(3, abs=0.1))
    assert len(tracks) == len(ghost)


def test_the_pilot_keeps_the_leader_in_view_and_holds_when_goals_stop():
    pilot, view = Pilot(Primitives(), PilotSettings()), View(-math.pi / 4, math.pi / 4)

    def decide(time_s, speed, goal=None):
        state = VehicleState(
            time_s, np.array([speed * max(time_s - 0.1, 0), 0, 1.5]), IDENTITY, np.array([speed, 0, 0])
        )
        pilot.observe_odometry(time_s, state)
        if goal:
            pilot.follow(time_s, np.array(goal[:2]), goal[2], 20.0)
        pilot.observe_image(time_s)
        return pilot.decide(time_s, Sight(time_s, time_s, state, np.zeros(121), view))

    flying = decide(0.0, 2.0, (3.0, 0.0, 1.2))
    assert (flying.mode, flying.setpoint.yaw_rad) == (
        Mode.FLYING,
        pytest.approx(math.atan2(18.64, 10.25) - math.radians(30), abs=0.01),
    )
    resting = decide(0.05, 0.0, (0.0, 0.0, -0.7))
    assert (resting.mode, resting.setpoint.yaw_rad) == (Mode.ARRIVED, pytest.approx(-0.7))
    assert decide(0.1, 1.0, (3.0, 0.0, 0.0)).mode is Mode.FLYING
    commands = [decide(0.1 + step / 20, 1.0) for step in range(1, 13)]
    assert (commands[-1].mode, commands[-1].acceleration_world_mps2[0] < -1) == (Mode.WAITING, True)
    assert "stopped coming" in commands[-1].reason


def test_a_simulated_follower_keeps_its_leader_in_view_through_the_forest(synfly):
    (run,) = json.loads(synfly("fly", "--follow", 4, "--length", 25, "--json").stdout)["runs"]
    assert (run["outcome"], run["leader_in_view"] > 0.95, 3 < run["mean_gap_m"] < 7) == ("goal", True, True)
