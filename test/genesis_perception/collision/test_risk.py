import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scenes import photograph

from genesis_perception.collision.perception import Query
from genesis_perception.collision.ranging.lens import lens_for
from genesis_perception.collision.ranging.picture import RangePicture
from genesis_perception.collision.ranging.risk import collision_probabilities
from motion_primitives import BLOCKED, Primitives, label_primitives
from motion_primitives.grid import sample_states
from motion_primitives.view import view_through
from synfly_core import Camera
from synfly_core.frames import ORIGIN, rotation_from_rpy
from synfly_sim import World

LENS, JUMBLE = lens_for(Camera.from_fov(128, 96, 90)), World.load("jumble")
SEEDS, TILTS = st.integers(0, 10**6), st.floats(-0.3, 0.3)


def probabilities(depth_m, spread, tilt, states):
    picture = RangePicture(LENS, np.float32([depth_m / spread, depth_m, depth_m * spread]))
    return collision_probabilities(picture, Query(None, tilt, ORIGIN, *states), Primitives())


@given(SEEDS, TILTS, TILTS)
def test_without_spread_it_is_the_fixed_rule_and_spread_only_ever_blocks_more(seed, roll, pitch):
    tilt, states = rotation_from_rpy(roll, pitch, 0), sample_states(np.random.default_rng(seed), 4, 3.5, Primitives())
    depth_m = photograph(JUMBLE, LENS.cells, tilt, seed=seed)[1]
    blocked = label_primitives(depth_m, LENS.cells, *states, level_from_camera=tilt) == BLOCKED
    sure, unsure = (probabilities(depth_m, spread, tilt, states) for spread in (1.0, 1.5))
    assert np.mean((sure >= 0.05) != blocked) < 0.01
    assert (unsure[sure >= 0.5] >= 0.5).all()


@given(TILTS, st.floats(-0.9, 0.9), st.floats(-1, 1), st.floats(40, 105))
def test_the_view_hides_just_what_the_rule_finds_outside_the_image(roll, pitch, yaw, fov_deg):
    camera, tilt = Camera.from_fov(64, 48, fov_deg), rotation_from_rpy(roll, pitch, yaw)
    states = sample_states(np.random.default_rng(0), 8, 3.5, Primitives())
    outside = label_primitives(np.full((48, 64), 60.0), camera, *states, level_from_camera=tilt) == BLOCKED
    assert np.mean(view_through(camera, tilt, ORIGIN).blocks(Primitives(), *states) != outside) < 0.002
