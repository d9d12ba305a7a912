"""From each range picture: the map, the route through it, and the ways along that route that are free.

It belongs to the slow step of a frame, and tells the pilot what it found through a `Guidance`.
"""

import math
from dataclasses import replace

import numpy as np

from genesis_perception.collision.perception import Query
from genesis_perception.collision.ranging.picture import RangePicture
from genesis_perception.collision.ranging.risk import collision_probabilities
from motion_primitives import Primitives
from motion_primitives.view import view_through
from synfly_core import Array
from synfly_core.frames import rotation_from_rpy, wrap_angle, yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight.mapping.errand import Errand
from synfly_flight.mapping.ground import Ground
from synfly_flight.mapping.local_map import LocalMap
from synfly_flight.mapping.movers import Movers
from synfly_flight.mapping.planner import Planner
from synfly_flight.mapping.remembered import blocked_by_memory
from synfly_flight.mapping.search import Search
from synfly_flight.pilot.creep import CREEP_MPS, creep_along
from synfly_flight.pilot.guidance import Guidance, Incline, Lead
from synfly_flight.pilot.patience import Patience

_MAPPED_EVERY_S = 0.06
_PURSUIT_M, _LOOKED_ALONG_M = 0.9, 0.5
_STEEPEST_RAD, _LEVEL_M, _SETTLED_WITHIN_M = math.radians(20), 0.03, 4.0
_FACING_RAD, _BARRED_STEPS = math.radians(35), slice(4, 8)
_OWN_HEIGHT_WITHIN_M = 8.0  # of a goal that has one
_SURROUNDINGS_M, _REMEMBERED_M = 8.0, 2.5


class Navigator:
    def __init__(self, primitives: Primitives, vehicle_radius_m: float) -> None:
        self._primitives, self._radius_m, self._search = primitives, vehicle_radius_m, Search()
        self._epoch = -1
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.map = LocalMap(self._radius_m)
        self._planner = Planner(self.map, self._search)
        self._movers, self._moving = Movers(), np.zeros((0, 4))
        self._mapped_s, self._mapped_last = -math.inf, False
        self._ground = Ground()
        self._patience: Patience | None = None
        self._surroundings_m = np.zeros((0, 3))

    def step(self, picture: RangePicture, query: Query, state: VehicleState, errand: Errand | None) -> Guidance:
        seen = query.observation
        assert seen.world_from_camera is not None
        if seen.epoch != self._epoch:
            self._epoch = seen.epoch
            self._start_afresh()
        # Mapping and searching take turns, unless the frames are so few that each must do both.
        maps = abs(seen.time_s - self._mapped_s) >= _MAPPED_EVERY_S
        may_search, self._mapped_last = not maps or self._mapped_last, maps
        if maps:
            self.map.add(picture, seen.time_s, seen.world_from_camera)
            self._ground.add(picture, seen.world_from_camera)
            self._mapped_s, self._surroundings_m = (
                seen.time_s,
                self.map.around_m(state.position_m, _SURROUNDINGS_M, False),
            )
        if may_search:
            self._moving = self._movers.step(picture, seen.time_s, seen.world_from_camera, state.velocity_world_mps)
        if errand is None:
            self._patience = None
            return Guidance(np.zeros((0, 3)), self._surroundings_m, self._moving)
        held_m = np.append(state.position_m[:2], errand.altitude_m)
        errand = self._over_the_ground(errand, held_m)
        self._planner.step(seen.time_s, held_m, errand, may_search)
        beside_m = (self.map.around_m(held_m, _REMEMBERED_M, exact=True) - held_m) @ yaw_rotation(state.yaw_rad)
        route_m = self._planner.route_m
        lead = self._lead(picture, query, state, errand, beside_m) if len(route_m) else None
        stuck = self._why_stuck(lead, state, errand)
        headroom_m = _nearest_m(beside_m) - self._radius_m
        return Guidance(route_m, self._surroundings_m, self._moving, headroom_m, None if stuck else lead, stuck)

    def _lead(self, picture: RangePicture, query: Query, state: VehicleState, errand: Errand, beside_m: Array) -> Lead:
        """`beside_m` are the map's points close by, in the level frame at the held altitude."""
        held_m = np.append(state.position_m[:2], errand.altitude_m)
        route_m, straight = self._planner.route_m, self._planner.straight_to(held_m)
        arrives = math.dist(route_m[-1, :2], errand.goal_m[:2]) < errand.arrival_m
        if arrives:
            route_m = np.vstack([route_m[:-1], np.append(errand.goal_m[:2], route_m[-1, 2])])
        along_m = np.linalg.norm(np.diff(route_m, axis=0, prepend=held_m[None]), axis=1).cumsum()
        next_m = route_m[min(int(np.searchsorted(along_m, _PURSUIT_M)), len(route_m) - 1)]
        creep_mps = None
        if state.speed_mps < 1.3 * CREEP_MPS and (pose := query.observation.world_from_camera) is not None:
            lowest_m, highest_m = errand.heights_m
            climbs_m = min(lowest_m - errand.altitude_m, 0.0), max(highest_m - errand.altitude_m, 0.0)
            creep_mps = creep_along(
                next_m - held_m, state.position_m, picture, pose, self.map, self._radius_m, climbs_m
            )
        return Lead(
            _aim_m(held_m, route_m, straight, arrives),
            next_m,
            blocked_by_memory(beside_m, query, self._primitives),
            self._incline(picture, query, beside_m, route_m[straight] - held_m, errand),
            creep_mps,
        )

    def _incline(
        self, picture: RangePicture, query: Query, beside_m: Array, way_m: Array, errand: Errand
    ) -> Incline | None:
        if abs(way_m[2]) < _LEVEL_M:
            return None
        ahead_m = math.hypot(*way_m[:2])
        settling = abs(errand.altitude_m + way_m[2] - errand.goal_m[2]) < _LEVEL_M
        ahead_m = min(ahead_m, _SETTLED_WITHIN_M) if settling else ahead_m - 0.5
        angle_rad = min(max(math.atan2(way_m[2], max(ahead_m, 1.0)), -_STEEPEST_RAD), _STEEPEST_RAD)
        turn = rotation_from_rpy(0.0, angle_rad, 0.0)
        inclined = replace(
            query, level_from_camera=turn @ query.level_from_camera, camera_position_m=turn @ query.camera_position_m
        )
        view = view_through(picture.lens.cells, inclined.level_from_camera, inclined.camera_position_m)
        probabilities = collision_probabilities(picture, inclined, self._primitives)[0]
        return Incline(angle_rad, probabilities, view, blocked_by_memory(beside_m @ turn.T, query, self._primitives))

    def _over_the_ground(self, errand: Errand, held_m: Array) -> Errand:
        if not errand.any_height and math.dist(held_m[:2], errand.goal_m[:2]) < _OWN_HEIGHT_WITHIN_M:
            return errand
        height_m = min(self._ground.cruise_m(errand.goal_m[2]), errand.heights_m[1])
        return replace(errand, goal_m=np.append(errand.goal_m[:2], height_m))

    def _why_stuck(self, lead: Lead | None, state: VehicleState, errand: Errand) -> str:
        """What holds up a vehicle that faces its route is in the way, though the map does not hold it."""
        if self._patience is None or not self._patience.is_for(errand.goal_m):
            self._patience = Patience(errand.goal_m)
        excused = True
        if lead and not len(self._moving):
            x, y, _ = (lead.next_m - state.position_m).tolist()
            excused = abs(wrap_angle(math.atan2(y, x) - state.yaw_rad)) > _FACING_RAD
        held_m = np.append(state.position_m[:2], errand.altitude_m)
        if self._patience.balks(state.time_s, held_m, excused, self._planner.is_doubtful()):
            self.map.bar(self._planner.route_m[_BARRED_STEPS])
        if self._patience.wears_thin or self._planner.no_way:
            self.map.forget_rough()
        if not self._patience.spent:
            return ""
        if self._patience.has_circled:
            return "the vehicle has been all round the goal, and found no way in"
        return "the map shows no way to the goal" if self._planner.no_way else "every way that was tried is shut"


def _nearest_m(beside_m: Array) -> float:
    """How near the points (n, 3) of the vehicle's level frame come to it, and to the way just ahead."""
    offsets_m = beside_m - np.outer(beside_m[:, 0].clip(0, _LOOKED_ALONG_M), (1, 0, 0))
    return math.sqrt((offsets_m**2).sum(1).min(initial=math.inf))


def _aim_m(position_m: Array, route_m: Array, straight: int, arrives: bool) -> Array:
    """The pilot flies to stop at its aim. So that lies past the next corner, as far as the turn there is gentle."""
    way_m = route_m[straight, :2] - position_m[:2]
    onward_m = route_m[min(straight + 15, len(route_m) - 1), :2] - route_m[straight, :2]
    length_m, onward_length_m = math.hypot(*way_m) + 1e-6, math.hypot(*onward_m) + 1e-6
    left_m = math.dist(route_m[straight, :2], route_m[-1, :2]) + (0.0 if arrives else 20.0)
    gentle = max(way_m @ onward_m / (length_m * onward_length_m), 0.0) ** 2
    return np.asarray(position_m[:2] + way_m * (1 + gentle * min(left_m, 10.0) / length_m))
