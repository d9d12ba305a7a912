"""Slow, straight moves in any direction, for where the grid's primitives keep more room than there is.

Each passes the same threshold as they do: it is clear of every surface at the depth that only 1 in 20 is nearer than.
"""

import math

import numpy as np

from genesis_perception.collision.ranging.picture import RangePicture
from synfly_core import Array
from synfly_core.frames import OPTICAL_POSE
from synfly_flight.mapping.grid import index_at, kernel
from synfly_flight.mapping.local_map import FRESH_FOR, LocalMap, measured_free_m

CREEP_MPS, _SLOWEST_MPS = 0.9, 0.35
_MARGIN_M, _ROOMY_M = 0.07, 0.25  # beyond the vehicle's radius: the least, and that which allows the full speed
_WANTED_M = 0.5  # where there is that much, since the tip of a branch reaches past what is seen of it
_LONGEST_M, _SHORTEST_M = 0.9, 0.3
_ASIDE_RAD = np.radians([0, -7, 7, -15, 15, -25, 25, -40, 40])
_ABOVE_RAD = np.radians([0, -12, 12, -28, 28])
_TURNS_RAD = np.stack(np.meshgrid(_ASIDE_RAD, _ABOVE_RAD), -1).reshape(-1, 2)
_TURN_COSTS = np.hypot(*(_TURNS_RAD * (1, 1.5)).T)
_ROOM_PER_RAD = 0.22  # metres of room that are worth a turn
_MOST_RELIEF = 4.5
_NEARER_M, _BESIDE_COSINE = 0.01, math.cos(math.radians(9))


def creep_along(
    way_m: Array,
    position_m: Array,
    picture: RangePicture,
    world_from_camera: Array,
    local_map: LocalMap,
    radius_m: float,
    climbs_m: tuple[float, float],
) -> Array | None:
    """The velocity of the best move that is free, if any is.

    `climbs_m` is how far the vehicle may sink (below 0) and rise.
    """
    x, y, z = way_m.tolist()
    length_m = min(max(math.hypot(x, y, z), _SHORTEST_M), _LONGEST_M)
    bearings_rad, climbs_rad = (_TURNS_RAD + np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y))])).T
    level = np.cos(climbs_rad)
    ways = np.column_stack([level * np.cos(bearings_rad), level * np.sin(bearings_rad), np.sin(climbs_rad)])

    pose, cells = world_from_camera @ OPTICAL_POSE, picture.lens.cells
    reach_m, wary_m, free_since = length_m + radius_m + _WANTED_M, measured_free_m(picture), local_map.age - FRESH_FOR
    near = wary_m < reach_m + math.dist(pose[:3, 3], position_m)
    rays = cells.rays()[near]
    rays = rays / rays[:, 2:] @ pose[:3, :3].T
    depths_m = wary_m[near], picture.likely_m[near]
    seen_m = _nearest_places_m(local_map.grid.free_at, free_since, pose[:3, 3], rays, *depths_m, ways[0])
    points_m = np.vstack([seen_m, local_map.around_m(position_m, reach_m, exact=True)]) - position_m
    rooms_m = _rooms_m(ways, length_m, points_m, radius_m)

    known = _are_known_free(local_map.grid.free_at, free_since, position_m, ways, length_m + radius_m / 2)
    inside = (length_m * ways[:, 2] >= climbs_m[0] - 0.02) & (length_m * ways[:, 2] <= climbs_m[1] + 0.02)
    allowed = known & inside & (rooms_m >= _MARGIN_M)
    if not allowed.any():
        return None
    best = int(np.where(allowed, _ROOM_PER_RAD * _TURN_COSTS - rooms_m, np.inf).argmin())
    speed_mps = np.interp(rooms_m[best], (_MARGIN_M, _ROOMY_M), (_SLOWEST_MPS, CREEP_MPS)) * length_m / _LONGEST_M
    return np.asarray(max(speed_mps, _SLOWEST_MPS) * ways[best])


@kernel
def _nearest_places_m(
    free_at: Array, since: float, camera_m: Array, rays: Array, wary_m: Array, likely_m: Array, way: Array
) -> Array:
    """Where each cell's surface may be. Beside the way, that is past what the map has seen to be free.

    A door's frame is bare and wide of the middle by the time that it is near, and was measured better from farther off.
    """
    places_m = np.empty((len(rays), 3))
    for cell in range(len(rays)):
        x, y, z = rays[cell]
        depth = wary_m[cell]
        if x * way[0] + y * way[1] + z * way[2] < _BESIDE_COSINE * np.sqrt(x * x + y * y + z * z):
            while (
                depth < min(likely_m[cell], _MOST_RELIEF * wary_m[cell])
                and free_at[index_at(camera_m[0] + x * depth, camera_m[1] + y * depth, camera_m[2] + z * depth)] > since
            ):
                depth += 0.05
        depth = min(depth, likely_m[cell])
        places_m[cell] = camera_m[0] + x * depth, camera_m[1] + y * depth, camera_m[2] + z * depth
    return places_m


@kernel
def _rooms_m(ways: Array, length_m: float, points_m: Array, radius_m: float) -> Array:
    """The room beyond the radius along each way, up to `_WANTED_M`. A point that the way does not near has no say."""
    rooms_m = np.full(len(ways), (radius_m + _WANTED_M) ** 2)
    for x, y, z in points_m:
        squared = x * x + y * y + z * z
        for way in range(len(ways)):
            along = min(x * ways[way, 0] + y * ways[way, 1] + z * ways[way, 2], length_m)
            if along > 0:
                closest = squared + along * (along - 2 * (x * ways[way, 0] + y * ways[way, 1] + z * ways[way, 2]))
                if closest < squared - 2 * _NEARER_M * radius_m:
                    rooms_m[way] = min(rooms_m[way], closest)
    return np.asarray(np.sqrt(np.maximum(rooms_m, 0)) - radius_m)


@kernel
def _are_known_free(free_at: Array, since: float, position_m: Array, ways: Array, length_m: float) -> Array:
    known = np.ones(len(ways), np.bool_)
    for way in range(len(ways)):
        for share in (0.4, 0.7, 1.0):
            x, y, z = position_m + share * length_m * ways[way]
            known[way] &= free_at[index_at(x, y, z)] > since
    return known
