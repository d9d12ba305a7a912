import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import EYE_M, photograph, trunk, wall, world_with

from synfly_core import Camera, InputError
from synfly_core.frames import rotation_from_rpy
from synfly_flight import Target
from synfly_sim import Style, World
from synfly_sim.course import Course
from synfly_sim.look import LIGHTS, TEXTURES
from synfly_sim.raycast import FAR_M
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene
from synfly_sim.simulator import Simulator

WORLDS = ["forest", "warehouse", "courtyard", "jumble", "office"]
CAMERA = Camera.from_fov(65, 49, 90)


@pytest.mark.parametrize(("area_m2", "expected"), [(25, 0.20), (36, 0.33), (49, 0.44)])
def test_the_forest_is_as_dense_as_the_published_one(area_m2, expected):
    forest = World.load("forest")
    world = forest.model_copy(update={"objects": [forest.objects[0].model_copy(update={"one_per_m2": (area_m2,) * 2})]})
    clear = 0
    for seed in range(2000):
        solids = build_scene(world, np.random.default_rng(seed)).solids
        x, y, _ = solids.centre_m[solids.class_id == 2].T
        clear += not ((np.abs(y) < 0.5) & (x > 0) & (x < 40)).any()
    assert clear / 2000 == pytest.approx(expected, abs=0.05)


@given(st.integers(0, 10**6), st.sampled_from(WORLDS))
def test_what_is_drawn_is_what_crashes_are_judged_on(seed, world):
    """Each ray ends on a surface, and passes through nothing before it."""
    rng = np.random.default_rng(seed)
    scene = build_scene(World.load(world), rng)
    shot = Renderer(scene).shoot(
        Camera.from_fov(8, 6, 120), EYE_M, rotation_from_rpy(*rng.uniform(-3, 3, 3) * (0.2, 0.2, 1))
    )
    for ray, distance in zip(shot.rays[::3], shot.distances_m[::3], strict=True):
        assert distance > FAR_M or scene.clearance_m(EYE_M + ray * distance) < 1e-3
        assert all(
            scene.clearance_m(EYE_M + ray * min(distance, FAR_M) * share) > 0 for share in rng.uniform(0, 0.95, 12)
        )


def test_depth_and_class_of_a_known_scene():
    scene = build_scene(world_with(trunk(5, 0), wall(8, 5, 4)), np.random.default_rng(0))
    renderer = Renderer(scene)
    shot = renderer.shoot(CAMERA, EYE_M, np.eye(3))
    pixels = ([24, 24, 48, 0], [32, 12, 32, 64])
    assert shot.depth_m[pixels] == pytest.approx([4.7, 7.9, 1.5 * 32.5 / 24, FAR_M], abs=1e-3)
    assert [scene.world.classes[index] for index in renderer.classes(shot)[pixels]] == [
        "trunk",
        "wall",
        "ground",
        "sky",
    ]


def test_looks_vary_by_seed_and_the_unseen_families_are_apart():
    world = world_with(trunk(5, 0))
    first, again, other = (photograph(world, CAMERA, style=Style.RANDOMISED, seed=seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.abs(first.astype(int) - other).mean() > 10
    for families in (TEXTURES, LIGHTS):
        assert not set(families[Style.RANDOMISED]) & set(families[Style.UNSEEN])


def test_the_quadcopter_tilts_lags_and_sees_late():
    simulator, readings = Simulator(Course(world_with())), []
    for _ in range(40):
        readings.append(simulator.step(Target(simulator.truth.velocity_world_mps, np.array([2.0, 0, 0]), 0.0)))
        if len(readings) == 1:
            assert simulator.truth.acceleration_world_mps2[0] < 0.6
    truth, last = simulator.truth, readings[-1]
    assert truth.acceleration_world_mps2[0] == pytest.approx(2, abs=0.5)
    assert truth.world_from_body[0, 2] == pytest.approx(math.sin(math.atan(2 / 9.81)), abs=0.07)
    assert 0.03 < truth.time_s - last.picture.truth.time_s < 0.09
    assert 0 < math.dist(last.odometry.velocity_world_mps, truth.velocity_world_mps) < 0.3


def test_a_longer_course_is_as_dense():
    scene = build_scene(World.load("forest", 400), np.random.default_rng(0))
    assert scene.goal_m[0] == 400
    assert (scene.solids.class_id == 2).sum() == pytest.approx(420 * 30 / 25, rel=0.15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("objets: []", "objets: unknown key"),
        ("objects: [{class: a, shape: cone, width_m: 1, height_m: 1, one_per_m2: 9}]", "objects.0.shape"),
        ("objects: [{class: a, shape: box, width_m: 1, height_m: 1}]", "exactly one of"),
        ("objects: [{class: a, shape: box, width_m: 1, one_per_m2: 9}]", "needs height_m"),
        ("objects: [{class: a, shape: sphere, width_m: [2, 1], one_per_m2: 9}]", "lowest, highest"),
        ("objects: [{class: a, shape: sphere, width_m: -1, one_per_m2: 9}]", "width_m"),
        ("objects: [{class: a, shape: sphere, width_m: 1, one_per_m2: 0.001}]", "at most 100,000"),
        ("size_m: [20, 20]", "course of 40 m"),
        ("course_m: .nan", "course_m"),
        ("course_m: yes", "course_m"),
        ("course_m: 4,5", "course_m"),
    ],
)
def test_a_bad_world_names_its_cause(tmp_path, text, cause):
    (tmp_path / "world.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        World.load(tmp_path / "world.yaml")
