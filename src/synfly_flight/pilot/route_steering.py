"""The pilot's decisions along a route: fly the grid's primitives where they fit, and creep where they do not."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from motion_primitives.grid import COUNT
from motion_primitives.selection import Options, Selector
from synfly_core import Array
from synfly_core.frames import wrap_angle, yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight.pilot.command import Decision, Mode
from synfly_flight.pilot.creep import CREEP_MPS
from synfly_flight.pilot.guidance import Guidance, Incline
from synfly_flight.pilot.looking import Caution
from synfly_flight.pilot.steering import travel_yaw
from synfly_flight.sight import Sight

FASTEST_CLIMB_MPS = 0.6
_EASED_MPS = 0.4  # how much a vehicle that is too fast slows by a primitive's horizon
_REMEMBERED_RISK = 0.6
_SLOW_MPS, _STOPPED_MPS = 1.15 * CREEP_MPS, 0.3
_WAY_M, _WAY_RAD = 1.7, math.radians(18)  # a slow vehicle speeds up only along a primitive this long and this true
_ASTRAY_RAD, _FACING_RAD = math.radians(40), math.radians(35)
_YIELD_TIMES_S, _BERTH_M = np.arange(0.1, 3.0, 0.1), 1.3
_RANGE_SHARES = 1.15, 0.85, 0.6  # what comes to meet the camera shows no parallax, and so reads too far
_NOWHERE = np.zeros((0, 2))


class RouteSteering:
    def __init__(self, selector: Selector, speed_cap_mps: float) -> None:
        self._selector, self._speed_cap_mps, self._caution = selector, speed_cap_mps, Caution()
        self._previous: int | None = None

    def reset(self) -> None:
        self._previous = None

    def decide(self, sight: Sight, state: VehicleState, guidance: Guidance) -> Decision:
        decision = self._decision(sight, state, guidance)
        self._previous = decision.primitive
        return decision

    def _decision(self, sight: Sight, state: VehicleState, guidance: Guidance) -> Decision:
        level = state.in_level_frame()
        if (lead := guidance.lead) is None:
            if guidance.stuck and state.speed_mps < _STOPPED_MPS:
                return Decision(Mode.STUCK, guidance.stuck)
            return self._brake(sight, level, state, guidance.stuck or "looking for a route")
        aim_m = (lead.aim_m - state.position_m[:2]) @ yaw_rotation(state.yaw_rad)[:2, :2]
        if _must_yield(state, lead.aim_m, guidance.movers, self._speed_cap_mps, self._selector.brake_mps2):
            return Decision(Mode.BRAKING, "giving way to something that moves")
        for incline in (lead.incline, None) if lead.incline else (None,):
            # A slow vehicle that cannot climb as its route does creeps. A fast one may go on level for the moment.
            if lead.incline and incline is None and state.speed_mps < _SLOW_MPS:
                break
            slope = math.tan(incline.angle_rad) if incline else 0.0
            options = self._options(sight, level, incline, slowing=bool(lead.incline and not incline))
            if (index := self._best(options, aim_m, state.speed_mps)) is not None:
                climb_mps = slope * float(level.velocity_world_mps[0])
                return Decision(Mode.FLYING, _reason(slope), travel_yaw(state, options, index), index, climb_mps)
        if state.speed_mps > _SLOW_MPS:
            return self._brake(sight, level, state, "no primitive is free along the route")
        return self._creep(state, lead.next_m, lead.creep_world_mps)

    def _options(self, sight: Sight, level: VehicleState, incline: Incline | None, slowing: bool = False) -> Options:
        assert sight.probabilities is not None
        assert sight.view
        lead = sight.guidance.lead if sight.guidance else None
        plane = incline or Incline(0.0, sight.probabilities, sight.view, lead.remembered if lead else np.zeros(COUNT))
        probabilities, slope = np.maximum(plane.probabilities, _REMEMBERED_RISK * plane.remembered), plane.angle_rad
        options = self._selector.options(
            probabilities, plane.view, level.velocity_world_mps, level.acceleration_world_mps2
        )
        wanted_mps = self._caution.speed_share(sight.time_s, sight.doubt) * self._speed_cap_mps
        wanted_mps = 0.0 if slowing else min(wanted_mps, FASTEST_CLIMB_MPS / max(abs(slope), 1e-6))
        if wanted_mps == self._speed_cap_mps:
            return options
        limit_mps = max(wanted_mps, CREEP_MPS, level.speed_mps - _EASED_MPS)
        careful = options.allowed & (np.hypot(*options.velocity_mps.T) <= limit_mps)
        return replace(options, allowed=careful) if careful.any() else options

    def _best(self, options: Options, aim_m: Array, speed_mps: float) -> int | None:
        reach_m, distance_m = np.hypot(*options.end_m.T), math.hypot(*aim_m)
        trueness = options.end_m @ aim_m / (reach_m * distance_m + 1e-9)
        if speed_mps < _SLOW_MPS:
            among = options.allowed & (reach_m >= _WAY_M) & (trueness > math.cos(_WAY_RAD)) & (distance_m > _WAY_M)
        else:
            among = options.allowed & (trueness > math.cos(_ASTRAY_RAD))
        return self._selector.best(options, among, aim_m, _NOWHERE, self._previous) if among.any() else None

    def _brake(self, sight: Sight, level: VehicleState, state: VehicleState, reason: str) -> Decision:
        if state.speed_mps < _SLOW_MPS:
            return Decision(Mode.BRAKING, reason)
        options = self._options(sight, level, None)
        safest = self._selector.least_likely_collision(options, level.velocity_world_mps)
        return Decision(Mode.BRAKING, reason, None if safest is None else travel_yaw(state, options, safest), safest)

    def _creep(self, state: VehicleState, next_m: Array, velocity_mps: Array | None) -> Decision:
        x, y, _ = (next_m - state.position_m).tolist()
        yaw_rad = math.atan2(y, x) if math.hypot(x, y) > 0.3 else None
        if yaw_rad is not None and abs(wrap_angle(yaw_rad - state.yaw_rad)) > _FACING_RAD:
            if state.speed_mps > 2 * _STOPPED_MPS:
                return Decision(Mode.BRAKING, "slowing to turn")
            return Decision(Mode.SEARCHING, "turning to face the route", yaw_rad)
        if velocity_mps is None:
            return Decision(Mode.SEARCHING, "moving a little to measure the way ahead", yaw_rad)
        most = min(self._speed_cap_mps / math.hypot(*velocity_mps), FASTEST_CLIMB_MPS / (abs(velocity_mps[2]) + 1e-9))
        velocity_mps = velocity_mps * min(most, 1.0)
        return Decision(
            Mode.FLYING, "creeping along the route", yaw_rad, None, float(velocity_mps[2]), velocity_mps[:2]
        )


def _must_yield(state: VehicleState, aim_m: Array, movers: Array, speed_cap_mps: float, brake_mps2: float) -> bool:
    """Whether flying on would meet something that moves, while the vehicle can still stop short of its path."""
    way = aim_m - state.position_m[:2]
    way /= math.hypot(*way) + 1e-9
    flown_m = np.minimum(state.speed_mps + _YIELD_TIMES_S, speed_cap_mps).cumsum() * _YIELD_TIMES_S[0]
    for (x, y, x_mps, y_mps), share in product(movers, _RANGE_SHARES):
        offsets_m = share * ((x, y) + _YIELD_TIMES_S[:, None] * (x_mps, y_mps) - state.position_m[:2])
        gaps_m = np.linalg.norm(offsets_m - flown_m[:, None] * way, axis=1)
        meets_m = float(offsets_m[gaps_m.argmin()] @ way)
        if gaps_m.min() < _BERTH_M and meets_m > 0.5 * state.speed_mps**2 / (2 * brake_mps2):
            return True
    return False


def _reason(slope: float) -> str:
    if abs(slope) < 0.05:
        return "heading for the goal"
    return "climbing along the route" if slope > 0 else "descending along the route"
