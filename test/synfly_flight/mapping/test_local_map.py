"""The map, the route and the watch for movers, on range pictures that are exact."""

import math

import numpy as np
import pytest
from scenes import EYE_M, trunk, wall, world_with

from genesis_perception.collision.card import RANGE_CAMERA
from genesis_perception.collision.ranging.lens import lens_for
from genesis_perception.collision.ranging.picture import RangePicture
from synfly_core.frames import rigid, yaw_rotation
from synfly_flight.mapping.errand import Errand
from synfly_flight.mapping.grid import stamp
from synfly_flight.mapping.ground import Ground
from synfly_flight.mapping.local_map import LocalMap
from synfly_flight.mapping.movers import Movers
from synfly_flight.mapping.planner import Planner
from synfly_flight.mapping.search import Search
from synfly_flight.pilot.escape import sideways_mps2
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene

LENS = lens_for(RANGE_CAMERA)
LEVEL, ROOMY = (1.5, 1.5), (0.5, 4.5)


def scene_of(*things):
    return build_scene(world_with(*things), np.random.default_rng(0))


def seen(scene, position_m, yaw_rad=0.0):
    depth_m = Renderer(scene).shoot(LENS.cells, position_m, yaw_rotation(yaw_rad)).depth_m
    depth_m = np.where((depth_m > 0) & (depth_m < 50), depth_m, 50)
    depths_m = np.float32([0.92 * depth_m, depth_m, 1.08 * depth_m])
    return RangePicture(LENS, depths_m), rigid(yaw_rotation(yaw_rad), position_m)


def look(local_map, scene, position_m=EYE_M, yaws_rad=(0.0,), times=6):
    for yaw_rad in yaws_rad:
        picture, pose = seen(scene, position_m, yaw_rad)
        for _ in range(times):
            local_map.add(picture, 0.0, pose)
    return local_map


def at_height(local_map):
    points_m = local_map.solid_m()
    return points_m[np.abs(points_m[:, 2] - 1.5) < 0.5]


def planned(local_map, goal_m=(8, 0, 1.5), heights_m=LEVEL):
    planner = Planner(local_map, Search())
    for step in range(200):
        planner.step(step / 30, EYE_M, Errand(np.array(goal_m, float), heights_m, 1.5, 0.5), True)
        if len(planner.route_m) or planner.no_way:
            return planner
    pytest.fail("the search never ended")


def test_what_has_left_the_view_is_kept_and_what_is_seen_to_have_gone_is_not():
    scene = scene_of(trunk(3, 0))
    local_map = look(look(LocalMap(0.2), scene), scene, yaws_rad=[math.pi])
    assert np.hypot(*(at_height(local_map)[:, :2] - (3, 0)).T) == pytest.approx(0.3, abs=0.05)
    assert len(at_height(local_map)) > 5
    assert len(at_height(look(local_map, scene_of()))) == 0


def test_a_long_flight_leaves_nothing_behind_and_the_counts_stay_true():
    local_map, counts = LocalMap(0.2), []
    picture, _ = seen(scene_of(trunk(3, 1), wall(5, -2, 3)), EYE_M)
    for step in range(400):
        position_m = EYE_M + step * np.array([0.25, -0.2, 0.03])
        for _ in range(2):
            local_map.add(picture, step / 10, rigid(yaw_rotation(step / 50), position_m))
        counts.append(local_map.grid.used[0])
    assert np.abs(local_map.solid_m() - position_m).max() < 12.8
    assert max(counts[200:]) < 2 * max(counts[:200])
    crowding = np.zeros_like(local_map.grid.crowding)
    for point_m in local_map.solid_m():
        stamp(crowding, local_map.grid.radii_m, *point_m, 1)
    assert np.array_equal(crowding, local_map.grid.crowding)


def test_the_route_is_straight_in_the_open_and_keeps_clear_of_a_wall():
    assert np.abs(planned(LocalMap(0.2)).route_m[:, 1:] - (0, 1.5)).max() < 0.15
    scene = scene_of(wall(3, 0, 3))
    route_m = planned(look(LocalMap(0.2), scene)).route_m
    assert math.dist(route_m[-1], (8, 0, 1.5)) < 0.5
    assert min(scene.clearance_m(step_m) for step_m in route_m) > 0.4


@pytest.mark.parametrize(("gap_m", "taken"), [(0.9, True), (0.35, False)])
def test_a_gap_is_taken_only_if_the_vehicle_fits(gap_m, taken):
    scene = scene_of(wall(2, 0.8 + gap_m / 2, 1.6), wall(2, -0.8 - gap_m / 2, 1.6))
    route_m = planned(look(LocalMap(0.2), scene, yaws_rad=[-0.5, 0, 0.5])).route_m
    assert (np.abs(route_m[:, 1]).max() < 0.5) == taken


def test_the_route_crosses_a_low_wall_only_if_it_may_climb():
    local_map = look(LocalMap(0.2), scene_of(wall(4, 0, 7) | {"height_m": 1.6}))
    over_m, round_m = (planned(local_map, heights_m=heights_m).route_m for heights_m in (ROOMY, LEVEL))
    assert (over_m[:, 2].max() > 1.85, np.abs(over_m[:, 1]).max() < 0.5) == (True, True)
    assert (np.ptp(round_m[:, 2]), np.abs(round_m[:, 1]).max() > 3.5) == (0, True)


def test_the_route_never_rises_more_steeply_than_the_camera_sees():
    steps_m = np.diff(planned(LocalMap(0.2), (0, 0, 3), ROOMY).route_m, axis=0)
    assert steps_m[:, 2].sum() > 1.3
    assert (steps_m[:, 2] <= 0.51 * np.hypot(*steps_m[:, :2].T)).all()


def test_walled_in_there_is_no_way():
    cage = scene_of(wall(2, 0, 4), wall(-2, 0, 4), wall(0, 2, 4, 0), wall(0, -2, 4, 0))
    assert planned(look(LocalMap(0.2), cage, yaws_rad=np.arange(6))).no_way


@pytest.mark.parametrize("speed_mps", [0.0, 1.4, -1.4])
def test_a_person_who_crosses_is_noticed_and_one_who_stands_is_not(speed_mps):
    person = trunk(9, -3 * np.sign(speed_mps) or 2) | {"width_m": 0.45, "velocity_mps": [0, speed_mps]}
    scene, movers, velocity_mps = scene_of(person), Movers(), np.array([3.0, 0, 0])
    for time_s in np.arange(0, 1.2, 1 / 15):
        picture, pose = seen(scene.at(time_s), EYE_M + time_s * velocity_mps)
        moving = movers.step(picture, time_s, pose, velocity_mps)
    assert moving[:, 3].tolist() == pytest.approx([speed_mps] if speed_mps else [], abs=0.3)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_brake_bends_away_from_what_it_would_hit_and_is_straight_otherwise(side):
    def push_mps2(point_m):
        return sideways_mps2(EYE_M, np.array([3.5, 0, 0]), EYE_M + np.array([point_m]), 2.0, 3.0, 0.2)

    forward, left = push_mps2((3, 0.1 * side, 0))
    assert (forward, left * side < -0.5) == (0, True)
    assert not push_mps2((3, 1.5 * side, 0)).any()
    assert not push_mps2((3, 0, 1)).any()


def test_a_wall_that_leaves_the_picture_is_not_hoped_over():
    local_map = look(LocalMap(0.2), scene_of(wall(2, 0, 3) | {"height_m": 9}), times=16)
    route_m = planned(local_map, heights_m=(0.5, 6.5)).route_m
    assert (route_m[:, 2].max() < 2, np.abs(route_m[:, 1]).max() > 1.5) == (True, True)


def test_a_wall_that_is_never_sure_is_gone_round_though_it_has_no_points():
    local_map, (picture, pose) = LocalMap(0.2), seen(scene_of(wall(3, 0, 3)), EYE_M)
    picture.depths_m[0] *= 0.4
    for _ in range(16):
        local_map.add(picture, 0.0, pose)
    assert (len(at_height(local_map)), np.abs(planned(local_map).route_m[:, 1]).max() > 1.4) == (0, True)


def test_what_the_map_knew_of_a_place_does_not_come_round_again():
    local_map, (open_air, _) = look(LocalMap(0.2), scene_of(wall(3, 0, 3)), times=16), seen(scene_of(), EYE_M)
    local_map.bar(EYE_M[None] + (2, 0, 0))
    local_map.add(open_air, 0.0, rigid(yaw_rotation(math.pi), EYE_M + np.array([25.6, 0, 0])))
    cubes = local_map.grid.doubt.reshape(128, 128, 32)
    assert not cubes[5:25, :, 5:].any()


def test_the_cruise_height_keeps_over_rising_ground_and_stays_put_over_flat():
    ground, (picture, _) = Ground(), seen(scene_of(), EYE_M)
    for risen_m, cruise_m in ((0.0, 1.5), (2.0, 3.1)):
        for _ in range(60):
            ground.add(picture, rigid(yaw_rotation(0), EYE_M + np.array([0, 0, risen_m])))
        assert ground.cruise_m(1.5) == pytest.approx(cruise_m, abs=0.1)


def test_a_wall_that_runs_out_of_the_map_behind_is_not_gone_back_along():
    scene, local_map = scene_of(wall(2, -12, 36) | {"height_m": 7}), LocalMap(0.2)
    for y_m in np.arange(-14, 0.1, 1.0):
        look(local_map, scene, EYE_M + np.array([0, y_m, 0]), yaws_rad=[0, 0.8], times=3)
    assert planned(local_map, (7, -10, 1.5)).route_m[:, 1].max() > 5
