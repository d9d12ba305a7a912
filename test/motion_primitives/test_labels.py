import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_labels import plain_labels
from scenes import photograph, trunk, world_with

from motion_primitives import Primitives, View, label_primitives
from motion_primitives.grid import sample_states
from synfly_core import Camera, InputError
from synfly_core.frames import rotation_from_rpy
from synfly_sim import World

CAMERA = Camera(80, 60, 40, 40, 39.7, 29.8)
REST = np.zeros(3)


def assert_within_tolerance(labels, truth):
    assert (labels != truth).mean() <= 0.01
    assert (labels[truth == 1] == 0).sum() <= 0.002 * (truth == 1).sum()


def test_the_worked_cases(data):
    cases = dict(np.load(data.parent / "labels/cases.npz"))
    inputs = zip(*(cases[key] for key in ("depth_m", "fx_fy_cx_cy", "velocity_mps", "acceleration_mps2")), strict=True)
    labels = np.array([label_primitives(depth, Camera(160, 120, *lens), v, a) for depth, lens, v, a in inputs])
    assert labels.dtype == np.uint8
    assert_within_tolerance(labels, cases["labels"])


@given(st.integers(0, 10**6), st.sampled_from(["forest", "warehouse", "jumble", "office"]), st.sampled_from([0, 0.03]))
def test_the_fast_labeller_agrees_with_the_plain_one_for_any_pose(seed, world, noise):
    rng = np.random.default_rng(seed)
    rotation, position = rotation_from_rpy(*rng.normal(0, 0.25, 3)), rng.normal(0, 0.1, 3)
    depth = photograph(World.load(world), CAMERA, rotation, seed=seed)[1] * rng.normal(1, noise, (60, 80))
    depth[rng.random(depth.shape) < noise] = rng.choice([0, np.nan])
    states = sample_states(rng, 8, 6.0, Primitives())
    labels = label_primitives(depth, CAMERA, *states, level_from_camera=rotation, camera_position_m=position)
    assert_within_tolerance(labels, plain_labels(depth, CAMERA, *states, rotation, position))


def test_the_grid_and_a_primitive_from_rest():
    primitives = Primitives()
    assert primitives.targets_mps2[11 * 10 + 4] == pytest.approx([2, -0.4])
    assert primitives.rollouts(REST, REST)[:, -1] == pytest.approx(0.981667 * primitives.targets_mps2, abs=1e-5)
    assert primitives.gains(1.5)[1][2] == pytest.approx(1.4)
    assert primitives.radii(np.array([3.0, 4, 9]))[[0, -1]] == pytest.approx([0.3675, 0.875])


def test_the_view_blocks_exactly_what_open_space_labels_blocked():
    states = sample_states(np.random.default_rng(1), 200, 3.5, Primitives())
    labels = label_primitives(np.full((48, 64), np.inf), Camera.from_fov(64, 48, 90), *states)
    assert np.array_equal(labels == 1, View(-np.pi / 4, np.pi / 4).blocks(Primitives(), *states))


def test_a_fisheye_labels_a_trunk_where_a_pinhole_does():
    fisheye, pinhole = Camera.from_fov(320, 240, 100, fisheye=True), Camera.from_fov(320, 240, 82)
    world = world_with(trunk(4, 1.5))
    wide, plain = (label_primitives(photograph(world, lens)[1], lens, [3, 0, 0], REST) for lens in (fisheye, pinhole))
    assert 10 < plain.sum() < 100
    assert (wide != plain).sum() <= 2


def test_no_reading_is_never_free():
    assert set(label_primitives(np.zeros((60, 80)), CAMERA, [2, 0, 0], REST)) == {1, 2}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"depth_m": np.ones((60, 80), np.uint16)}, "in metres"),
        ({"depth_m": np.ones((80, 60))}, "another shape"),
        ({"velocity_mps": [1, 0]}, "shape"),
        ({"velocity_mps": [np.nan, 0, 0]}, "NaN"),
        ({"velocity_mps": [1e9, 0, 0]}, "limit"),
        ({"velocity_mps": np.zeros((4, 3))}, "acceleration_mps2 has"),
        ({"level_from_camera": -np.eye(3)}, "rotation"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    arguments = {"depth_m": np.ones((60, 80)), "camera": CAMERA, "velocity_mps": REST, "acceleration_mps2": REST}
    with pytest.raises(InputError, match=cause):
        label_primitives(**arguments | changes)
