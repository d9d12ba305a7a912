"""The pilot's decisions without a map, for models that answer from one frame: fly, slow down, or turn to look."""

import math

import numpy as np

from motion_primitives.grid import SIDE
from motion_primitives.selection import Options, Selector
from synfly_core import Array
from synfly_core.frames import wrap_angle, yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight.pilot.command import Decision, Mode
from synfly_flight.pilot.route import Route
from synfly_flight.sight import Sight

_SLOW_MPS = 0.6
_STOPPED_MPS = 0.3
_WAY_M = 1.1  # a slow vehicle moves only along a primitive this long, which the camera has really seen
_OPENING_M, _OPENING_RAD = 1.5, math.radians(15)  # what ends a search
_FACING_RAD = math.radians(25)
_SURE_S = 0.15  # an opening must last this long: a long search would otherwise end on the network's worst frame
_PATIENCE_S = 0.3  # before a search starts
_TURN_LEAD_RAD = 0.5


class Steering:
    def __init__(self, selector: Selector, speed_cap_mps: float) -> None:
        self._selector = selector
        self._creep = min(speed_cap_mps / (2 * _SLOW_MPS), 1.0)  # under a low cap, "slow" and "long" shrink too
        self.reset()

    def reset(self) -> None:
        self._previous: int | None = None
        self._side = 0  # of the search under way
        self._flew_s = self._closed_s = -math.inf  # when there last was a way, and when there last was no opening
        self._turned_rad = self._last_yaw_rad = 0.0

    def decide(self, sight: Sight, route: Route, aim_m: Array) -> Decision:
        state = sight.state
        if state is None or sight.probabilities is None or sight.view is None:
            return Decision(Mode.BRAKING, "nothing was made of the image")
        level_from_world = yaw_rotation(-state.yaw_rad)
        velocity = level_from_world @ state.velocity_world_mps
        options = self._selector.options(
            sight.probabilities, sight.view, velocity, level_from_world @ state.acceleration_world_mps2
        )
        goal = level_from_world[:2, :2] @ (aim_m - state.position_m[:2])
        decision = (
            self._search(state, options, route) if self._side else self._fly(state, options, velocity, goal, route)
        )
        self._previous = decision.primitive
        if decision.mode is Mode.FLYING:
            self._flew_s = state.time_s
        return decision

    def _fly(self, state: VehicleState, options: Options, velocity: Array, goal: Array, route: Route) -> Decision:
        among, distance_m, slow = options.allowed, math.hypot(*goal), state.speed_mps < _SLOW_MPS * self._creep
        if slow:
            bearing_rad = math.atan2(goal[1], goal[0])
            if state.speed_mps < _STOPPED_MPS * self._creep and abs(bearing_rad) > 2 * _FACING_RAD:
                return self._face(state, bearing_rad)
            toward = options.end_m @ goal / max(distance_m, 1e-6)
            reach = np.hypot(*options.end_m.T)
            among = among & (reach >= min(_WAY_M * self._creep, distance_m / 2)) & (toward > 0.5 * reach)
            if not among.any():
                if abs(bearing_rad) > _FACING_RAD:
                    return self._face(state, bearing_rad)
                return self._start_search(state, options, route, bearing_rad)
        if among.any():
            shunned = (route.shunned_m - state.position_m[:2]) @ yaw_rotation(state.yaw_rad)[:2, :2]
            index = self._selector.best(options, among, goal, shunned, self._previous)
            reason = "going round an obstacle" if route.detouring else "heading for the goal"
            return Decision(Mode.FLYING, reason, travel_yaw(state, options, index), index)
        safest = self._selector.least_likely_collision(options, velocity)
        yaw_rad = None if safest is None else travel_yaw(state, options, safest)
        return Decision(Mode.BRAKING, "no primitive is free", yaw_rad, safest)

    def _face(self, state: VehicleState, bearing_rad: float) -> Decision:
        if state.speed_mps > _STOPPED_MPS * self._creep:
            return Decision(Mode.BRAKING, "no free primitive makes progress")
        return Decision(Mode.SEARCHING, "turning to face the goal", state.yaw_rad + bearing_rad)

    def _start_search(self, state: VehicleState, options: Options, route: Route, bearing_rad: float) -> Decision:
        if state.speed_mps > _STOPPED_MPS * self._creep or state.time_s - self._flew_s < _PATIENCE_S:
            return Decision(Mode.BRAKING, "no free primitive makes progress")
        risk = np.fmin(options.probabilities, 1.0).reshape(SIDE, SIDE)[SIDE // 2 + 1 :].sum(0)
        left_is_freer = risk[SIDE // 2 + 1 :].sum() - 0.1 * bearing_rad <= risk[: SIDE // 2].sum()
        self._side = route.side_to_search(state.position_m[:2], 1 if left_is_freer else -1)
        self._turned_rad, self._last_yaw_rad, self._closed_s = 0.0, state.yaw_rad, state.time_s
        return self._search(state, options, route)

    def _search(self, state: VehicleState, options: Options, route: Route) -> Decision:
        self._turned_rad += abs(wrap_angle(state.yaw_rad - self._last_yaw_rad))
        self._last_yaw_rad = state.yaw_rad
        reach, bearings = np.hypot(*options.end_m.T), np.arctan2(options.end_m[:, 1], options.end_m[:, 0])
        needed_m = _OPENING_M if self._turned_rad < math.tau else _WAY_M  # after a full turn, take less
        openings = options.allowed & (reach >= needed_m * self._creep) & (np.abs(bearings) < _OPENING_RAD)
        if not openings.any():
            self._closed_s = state.time_s
            return Decision(Mode.SEARCHING, "turning to look for a way", state.yaw_rad + self._side * _TURN_LEAD_RAD)
        # The opening farthest round keeps the most room from what was in the way.
        index = int(np.where(openings, self._side * bearings + reach, -np.inf).argmax())
        yaw_rad = state.yaw_rad + bearings[index]
        if state.time_s - self._closed_s < _SURE_S:
            return Decision(Mode.SEARCHING, "turning to look for a way", yaw_rad)
        self._side = 0
        route.detour(state.position_m[:2], yaw_rad)
        return Decision(Mode.FLYING, "going round an obstacle", yaw_rad, index)


def travel_yaw(state: VehicleState, options: Options, index: int) -> float | None:
    x, y = options.velocity_mps[index].tolist()
    # The direction of a crawl is mostly noise, and the camera should not swing round to it.
    return state.yaw_rad + math.atan2(y, x) if math.hypot(x, y) > 0.25 else None
