from dataclasses import replace

import numpy as np
import pytest
from scenes import filmed, trunk, wall, world_with

from genesis_perception import CollisionPredictor, SequencePredictor
from synfly_core import Camera, InputError
from synfly_sim import Style, World

CAMERA = Camera.from_fov(160, 120, 90)
AT_REST = np.zeros(3), np.zeros(3)
FULL_AHEAD = 11 * 10 + 5
MIDDLE = np.s_[55:65, 70:90]
SIDESTEP = [(0, 0.05 * step, 0.02 * step, 0) for step in range(8)]
WALL = world_with(wall(3.1, 0, 30))


def fed(frames, camera=CAMERA, predictor=None):
    predictor = predictor or SequencePredictor.load(camera)
    for time_s, image, pose, _ in frames:
        predictor.update(time_s, image, pose)
    return predictor


def share_within_a_quarter(predictor, true_m):
    near = (true_m < 8) & (predictor.depth_m() > 0)
    return np.mean(np.abs(np.log(predictor.depth_m()[near] / true_m[near])) < np.log(1.25))


@pytest.mark.parametrize(
    "camera",
    [
        CAMERA,
        Camera.from_fov(320, 96, 80),
        Camera.from_fov(120, 160, 55),
        Camera.from_fov(320, 240, 150, fisheye=True),
        replace(Camera.from_fov(320, 240, 80), distortion=(-0.25, 0.06, 0, 0), cx=170),
    ],
    ids=["usual", "wide", "upright", "fisheye", "distorted"],
)
def test_any_lens_measures_metres(camera):
    shares = []
    for seed in range(7):
        frames = filmed(world_with(trunk(2.5, 0.5), wall(4, 0, 30)), camera, SIDESTEP, seed=seed)
        predictor = fed(frames, camera)
        assert (predictor.depth_m().shape, predictor.depth_m().dtype) == ((camera.height, camera.width), np.float32)
        shares.append(share_within_a_quarter(predictor, frames[-1][3]))
    assert np.median(shares) > 0.7  # some looks leave the wall bare


def test_the_scale_comes_from_the_poses_and_not_from_the_look():
    frames = filmed(WALL, CAMERA, SIDESTEP, seed=1)
    halved = [(time_s, image, pose * [1, 1, 1, 0.5] + np.diag([0, 0, 0, 0.5]), _) for time_s, image, pose, _ in frames]
    whole_m, half_m = (np.median(fed(told).depth_m()[MIDDLE]) for told in (frames, halved))
    assert (whole_m, half_m) == pytest.approx((3.0, 1.5), rel=0.2)


def test_nothing_is_free_until_the_camera_has_moved():
    still = filmed(world_with(), CAMERA, [(0, 0, 0, 0)] * 5, seed=2)
    assert fed(still).predict(*AT_REST)[FULL_AHEAD] >= 0.05
    assert fed(filmed(world_with(), CAMERA, SIDESTEP, seed=2)).predict(*AT_REST)[FULL_AHEAD] < 0.05


def test_what_was_measured_is_kept_through_a_hover_and_a_turn_on_the_spot():
    hover, turn = [SIDESTEP[-1]] * 20, [(*SIDESTEP[-1][:3], yaw) for yaw in np.linspace(0, 2 * np.pi, 40)]
    frames, predictor = filmed(WALL, CAMERA, SIDESTEP + hover + turn, seed=1), SequencePredictor.load(CAMERA)
    for part in (frames[:28], frames[28:]):
        near_m, far_m = (np.median(depth_m[MIDDLE]) for depth_m in fed(part, predictor=predictor).interval_m())
        assert 2.2 < near_m < 3.1
        assert 2.9 < far_m < 4.2


def test_a_turn_on_the_spot_measures_nothing_new():
    turn = [(0, 0, 0, yaw) for yaw in np.linspace(0, 1, 10)]
    assert fed(filmed(world_with(), CAMERA, turn, seed=2)).predict(*AT_REST)[FULL_AHEAD] >= 0.05


@pytest.mark.parametrize("shift_m", [(0, 0.6, 0), (-5, 2, 0), (0, 0, 0.8)])
def test_nothing_is_matched_across_an_estimators_jump(shift_m):
    frames = filmed(WALL, CAMERA, SIDESTEP, seed=1)
    for _, _, pose, _ in frames[4:]:
        pose[:3, 3] += shift_m
    for end in (5, 8):
        assert np.array_equal(fed(frames[:end]).interval_m(), fed(frames[4:end]).interval_m())


def test_a_frame_out_of_order_changes_nothing_and_a_clock_that_starts_again_forgets():
    frames = filmed(WALL, CAMERA, SIDESTEP, seed=1)
    shuffled = [*frames[:5], frames[2], *frames[5:], frames[6]]
    assert np.array_equal(fed(shuffled).interval_m(), fed(frames).interval_m())
    looped = [(time_s + 60, *rest) for time_s, *rest in frames] + frames[:2]
    assert np.array_equal(fed(looped).interval_m(), fed(frames[:2]).interval_m())


@pytest.mark.parametrize("grey", [40, 128, 230])
def test_a_bare_wall_is_never_free(grey):
    rng, predictor = np.random.default_rng(0), SequencePredictor.load(CAMERA)
    for time_s, image, pose, _ in filmed(WALL, CAMERA, SIDESTEP, Style.CRUDE):
        predictor.update(time_s, rng.integers(grey, grey + 3, image.shape, np.uint8), pose)
        assert predictor.predict(*AT_REST)[FULL_AHEAD] >= 0.05


def test_a_van_that_keeps_pace_does_not_read_as_far():
    van = {"class": "van", "shape": "box", "length_m": 2, "width_m": 1.6, "height_m": 2, "yaw_deg": 0}
    world, passed = world_with(van | {"at_m": [[4, 0]], "velocity_mps": [2.5, 0]}), 0
    for seed in range(10):
        predictor = fed(filmed(world, CAMERA, [(0.25 * step, 0, 0, 0) for step in range(8)], seed=seed))
        passed += predictor.predict([2.5, 0, 0], [0, 0, 0])[60] < 0.05
    assert passed <= 1


def test_depth_readings_join_the_picture_and_holes_fall_back_on_motion():
    frames = filmed(WALL, CAMERA, SIDESTEP, seed=1)
    time_s, image, pose, _ = frames[-1]
    readings_m = np.full((60, 80), 2.0, np.float32)
    readings_m[:, 40:] = np.nan
    predictor = fed(frames[:-1])
    predictor.update(time_s, image, pose, depth_m=readings_m)
    assert predictor.depth_m()[:, :76] == pytest.approx(2.0)
    assert np.array_equal(predictor.depth_m()[:, 84:], fed(frames).depth_m()[:, 84:])


def test_many_states_give_what_each_gives_alone_and_a_wider_vehicle_passes_fewer():
    predictor = fed(filmed(World.load("forest"), CAMERA, SIDESTEP, seed=3))
    velocities = np.array([[0, 0, 0], [1.5, 0.2, 0], [3.5, 0, 0]])
    together = predictor.predict(velocities, np.zeros((3, 3)))
    assert (together.shape, together.dtype) == ((3, 121), np.float32)
    assert together == pytest.approx(np.array([predictor.predict(one, [0, 0, 0]) for one in velocities]), abs=0.02)
    wider = predictor.predict(velocities, np.zeros((3, 3)), vehicle_radius_m=0.6)
    assert 0 < (wider < 0.05).sum() < (together < 0.05).sum()


IMAGE = np.zeros((120, 160, 3), np.uint8)
MIRRORED, TRANSPOSED = np.diag([1.0, -1, 1, 1]), np.eye(4) + np.eye(4, k=-3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.nan, IMAGE, np.eye(4)), "time_s"),
        ((0, IMAGE, np.eye(3)), "4x4"),
        ((0, IMAGE, MIRRORED), "rotation"),
        ((0, IMAGE, TRANSPOSED), "last column"),
        ((0, IMAGE, np.full((4, 4), np.nan)), "NaN"),
        ((0, IMAGE[:50], np.eye(4)), "another shape"),
        ((0, IMAGE, np.eye(4), np.zeros((120, 160), np.uint16)), "in metres"),
    ],
)
def test_bad_input_is_named(arguments, words):
    predictor = SequencePredictor.load(CAMERA)
    with pytest.raises(InputError, match=words):
        predictor.update(*arguments)
    with pytest.raises(InputError, match="no frame yet"):
        predictor.predict(*AT_REST)


def test_each_predictor_takes_its_own_kind_of_model():
    assert (
        SequencePredictor.load(CAMERA, "fast").settings.primitives
        == CollisionPredictor.load("fast").settings.primitives
    )
    with pytest.raises(InputError, match="a range model is needed"):
        SequencePredictor.load(CAMERA, "collision")
    with pytest.raises(InputError, match="a collision model is needed"):
        CollisionPredictor.load("range")
