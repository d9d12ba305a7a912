"""The pilot: probabilities, image health, states and times go in, and a command with its reason comes out.

It does no I/O and reads no clock, so a node, the simulator and a replay all get the same answers.
"""

import numpy as np
from pydantic import Field

from motion_primitives.grid import Primitives
from motion_primitives.selection import Selector
from motion_primitives.stopping import Stopper, limited
from synfly_core import Array, InputError
from synfly_core.frames import wrap_angle, yaw_rotation
from synfly_core.state import VehicleState
from synfly_flight.mapping.errand import Errand
from synfly_flight.pilot.command import Command, Decision, Fault, Mode, Setpoint
from synfly_flight.pilot.escape import sideways_mps2
from synfly_flight.pilot.leader import Leader
from synfly_flight.pilot.looking import Look, Sway, is_cramped
from synfly_flight.pilot.route import Route
from synfly_flight.pilot.route_steering import RouteSteering
from synfly_flight.pilot.steering import Steering
from synfly_flight.safety.jumps import Jump
from synfly_flight.safety.limits import Limits
from synfly_flight.safety.watchdog import Watchdog
from synfly_flight.sight import Sight

_FLOWN_BY_HAND_M = 0.3
_RECKONED_STOP_MPS = 0.05
_STILL = Sway()
_INSIDE_M = 0.1  # of the floor and the ceiling, which leaves room for a look
_AT_HEIGHT_M, _FOLLOW_S = 0.15, 0.3
OUT_OF_BOUNDS = "the goal's z is past floor_below_m or ceiling_above_m, so the nearest allowed height is flown"


class PilotSettings(Limits):
    arrival_m: float = Field(default=0.5, ge=0.2)
    climb: bool = True


class Pilot:
    def __init__(self, primitives: Primitives, settings: PilotSettings, vehicle_radius_m: float = 0.2) -> None:
        settings.check(primitives)
        self._targets_mps2, self._arrival_m = primitives.targets_mps2, settings.arrival_m
        self._watchdog = Watchdog(settings.timeout_s)
        self._settings, selector = settings, Selector(primitives, settings.speed_cap_mps, settings.brake_mps2)
        self._steering = Steering(selector, settings.speed_cap_mps)
        self._route_steering = RouteSteering(selector, settings.speed_cap_mps)
        self._stopper, self._look = Stopper(settings.brake_mps2), Look()
        self.history, self.twist = self._watchdog.history, self._watchdog.twist
        self._engaged: bool | None = None  # None: nobody has said, which counts as engaged
        self._route: Route | None = None
        self._refusal = ""
        self._leader: Leader | None = None
        self._altitude_m: float | None = None
        self._home_altitude_m = self._climb_mps = 0.0  # the first is that of the engagement
        self._yaw_rad: float | None = None
        self._radius_m, self._surroundings_m = vehicle_radius_m, np.zeros((0, 3))
        self._acceleration_mps2 = np.zeros(2)
        self._reckoned_mps = np.zeros(2)  # the last good velocity, plus all that was commanded since

    @property
    def has_goal(self) -> bool:
        return self._route is not None

    def set_engaged(self, engaged: bool) -> None:
        if engaged != self._engaged:
            self._engaged, self._route, self._refusal = engaged, None, ""
            self._hold_here()

    def set_goal(self, waypoints_m: Array) -> None:
        """Fly through points (n, 3) of the odometry's world. A z of 0, or none, is the altitude of the engagement.

        A goal that comes while disengaged is dropped.
        """
        if not len(waypoints_m) or not np.isfinite(waypoints_m).all():
            raise InputError("the goal is empty, or holds NaN or infinity")
        waypoints_m = _with_height(waypoints_m)
        if self._engaged is False or (self._route and np.array_equal(self._route.given_m, waypoints_m)):
            return
        if self._engaged is None and not self._route:
            self._hold_here()
        self._route, self._refusal, self._leader = Route(waypoints_m), "", None

    def follow(self, now_s: float, goal_m: Array, yaw_rad: float, distance_m: float) -> None:
        """Fly to a moving goal, which must keep coming. The followed drone is `distance_m` from it, along `yaw_rad`."""
        leader_m = goal_m[:2] + distance_m * np.array([np.cos(yaw_rad), np.sin(yaw_rad)])
        if not np.isfinite(leader_m).all():
            raise InputError("the goal holds NaN or infinity, or has no orientation")
        if self._route and self._leader:
            self._route.move(_with_height(goal_m[None])[0])
        else:
            self.set_goal(goal_m[None])
        self._leader = Leader(now_s, leader_m)

    def refuse_goal(self, why: str) -> None:
        """The user no longer wants the old goal, and the new one cannot be flown: stop."""
        self._route, self._refusal = None, why

    def observe_odometry(self, now_s: float, state: VehicleState, child_frame: str = "") -> Jump | None:
        """Returns how the numbers jumped, if they did. The route is carried along, even across a restart."""
        self._tick(now_s)
        last = self.history.newest
        jump = self._watchdog.odometry(now_s, state, child_frame)
        if self.history.newest and self.history.newest is not last:
            self._take_state(self.history.newest, jump)
        return jump

    def _take_state(self, state: VehicleState, jump: Jump | None) -> None:
        self._reckoned_mps = state.velocity_world_mps[:2]
        if self._altitude_m is None or self._engaged is False:
            self._hold_here()
            return
        if jump:  # the numbers moved, not the vehicle
            self._surroundings_m = self._surroundings_m[:0]
            self._altitude_m += float(jump.shift_m[2])
            self._home_altitude_m += float(jump.shift_m[2])
            if self._route:
                self._route.carry(jump)
        # With no word on engagement, the take-off is still to come: the ground's altitude must not be kept.
        if self._engaged is None and not self._route and abs(state.position_m[2] - self._altitude_m) > _FLOWN_BY_HAND_M:
            self._hold_here()

    def observe_image(self, now_s: float) -> None:
        """An image has come. Its `Sight` should follow."""
        self._tick(now_s)
        self._watchdog.image_arrived(now_s)

    def above_m(self, state: VehicleState | None) -> float:
        """How far a look has taken the vehicle above the altitude that it holds."""
        if state is None or self._altitude_m is None or not self._look.disturbs(state.time_s):
            return 0.0
        above_m = float(state.position_m[2]) - self._altitude_m
        return above_m if abs(above_m) < _FLOWN_BY_HAND_M else 0.0

    def errand(self) -> Errand | None:
        """Where the route must lead, if anywhere."""
        if self._route is None or self._route.arrived or self._altitude_m is None:
            return None
        lowest_m, highest_m = heights_m = self._heights_m()
        x, y, z = self._route.waypoint_m.tolist()
        goal_m = np.array([x, y, min(max(z or self._home_altitude_m, lowest_m), highest_m)])
        return Errand(goal_m, heights_m, self._altitude_m, self._arrival_m, any_height=z == 0)

    @property
    def notice(self) -> str:
        """What the user should know of the goal, if anything."""
        if self._route is None or not self._settings.climb:
            return ""
        lowest_m, highest_m = self._heights_m()
        wanted_m = self._route.waypoint_m[2] or self._home_altitude_m
        return "" if lowest_m - _FLOWN_BY_HAND_M < wanted_m < highest_m + _FLOWN_BY_HAND_M else OUT_OF_BOUNDS

    def _heights_m(self) -> tuple[float, float]:
        """The lowest and the highest that a route may take."""
        settings, home_m = self._settings, self._home_altitude_m
        if not settings.climb:
            return home_m, home_m
        return home_m - settings.floor_below_m + _INSIDE_M, home_m + settings.ceiling_above_m - _INSIDE_M

    def faults(self, now_s: float) -> list[tuple[Fault, str]]:
        return self._watchdog.faults(now_s)

    def watch(self, now_s: float) -> Command | None:
        """Call this often, whatever the network is doing. It answers with a brake while there is a fault."""
        self._tick(now_s)
        faults = self.faults(now_s)
        if not faults:
            return None
        fault, detail = faults[0]
        self._steering.reset()
        self._look.stop()
        if fault is Fault.ODOMETRY_JUMPED:
            self._stopper.release()
            self._yaw_rad = None
        return self._command(now_s, Decision(Mode.BRAKING, fault.explained(detail)), fault)

    def decide(self, now_s: float, sight: Sight) -> Command:
        """Answer one image."""
        self._tick(now_s)
        self._watchdog.image_answered(now_s, sight.time_s, sight.arrived_s, sight.fault, sight.detail)
        if sight.guidance and sight.epoch == self.history.epoch:
            self._surroundings_m = sight.guidance.surroundings_m
        if brake := self.watch(now_s):
            return brake
        if self._route and self._leader and not self._leader.is_fresh(now_s):
            self.refuse_goal("the followed drone's position stopped coming")
        decision = self._decision(sight)
        if self._route and self._leader and sight.state and sight.view:
            decision = self._leader.kept_in_view(decision, sight.state, sight.view)
        if decision.mode in (Mode.WAITING, Mode.ARRIVED):
            self._look.stop()
            return self._command(now_s, decision, state=sight.state)
        if decision.mode is Mode.STUCK or (sight.picture and is_cramped(sight.picture)):
            self._look.stop()
            return self._command(now_s, decision, state=sight.state)
        sway = self._look.step(now_s, sight.unsure, sight.low, sight.guidance.headroom_m if sight.guidance else np.inf)
        return self._command(now_s, decision, state=sight.state, sway=sway)

    def _decision(self, sight: Sight) -> Decision:
        if self._engaged is False:
            return Decision(Mode.WAITING, "not engaged")
        if self._route is None:
            self._steering.reset()
            return Decision(Mode.WAITING, f"goal refused: {self._refusal}" if self._refusal else "no goal")
        if sight.state is None:
            return Decision(Mode.BRAKING, "the image came before the first odometry")
        errand = self.errand() if sight.guidance else None
        at_height = errand is None or errand.any_height or abs(errand.goal_m[2] - errand.altitude_m) < _AT_HEIGHT_M
        aim_m = self._route.aim_m(sight.state.position_m[:2], self._arrival_m, at_height)
        if self._route.arrived:
            self._steering.reset()
            return Decision(Mode.ARRIVED, "at the goal")
        if sight.guidance:
            return self._route_steering.decide(sight, sight.state, sight.guidance)
        if sight.picture:
            return Decision(Mode.BRAKING, "the image has no pose")
        return self._steering.decide(sight, self._route, aim_m)

    def _command(
        self,
        now_s: float,
        decision: Decision,
        fault: Fault | None = None,
        state: VehicleState | None = None,
        sway: Sway = _STILL,
    ) -> Command:
        newest = self.history.newest
        if newest is None or self._altitude_m is None:
            return Command(decision.mode, decision.reason, None, fault=fault)
        if decision.primitive is not None and state is not None:
            self._stopper.release()
            acceleration = yaw_rotation(state.yaw_rad)[:2, :2] @ self._targets_mps2[decision.primitive]
        elif decision.velocity_world_mps is not None:
            self._stopper.release()
            error_mps = decision.velocity_world_mps - newest.velocity_world_mps[:2]
            acceleration = limited(error_mps / _FOLLOW_S, self._settings.brake_mps2)
        elif self._watchdog.has_odometry(now_s):
            left = yaw_rotation(newest.yaw_rad)[:2, 1] * (decision.mode is Mode.SEARCHING)
            acceleration = self._stopper.hold(
                newest.position_m[:2] - sway.left_m * left, newest.velocity_world_mps[:2] - sway.left_mps * left
            )
            if fault is not Fault.ODOMETRY_DISAGREES:
                limits = self._settings.brake_mps2, self._settings.max_acceleration_mps2, self._radius_m
                acceleration += sideways_mps2(
                    newest.position_m, newest.velocity_world_mps, self._surroundings_m, *limits
                )
        else:
            # The last estimate never slows, so braking against it would fly the vehicle backwards without end.
            self._stopper.release()
            stopped = np.hypot(*self._reckoned_mps) < _RECKONED_STOP_MPS
            acceleration = np.zeros(2) if stopped else self._stopper.brake(self._reckoned_mps)
        if decision.yaw_rad is not None:
            self._yaw_rad = wrap_angle(decision.yaw_rad)
        elif self._yaw_rad is None:
            self._yaw_rad = newest.yaw_rad
        self._acceleration_mps2, self._climb_mps = acceleration, decision.climb_mps
        setpoint = Setpoint(acceleration, self._altitude_m + sway.up_m, self._yaw_rad, sway.up_mps + self._climb_mps)
        return Command(decision.mode, decision.reason, setpoint, decision.primitive, fault)

    def _hold_here(self) -> None:
        newest = self.history.newest
        self._altitude_m = None if newest is None else float(newest.position_m[2])
        self._home_altitude_m, self._climb_mps, self._yaw_rad = self._altitude_m or 0.0, 0.0, None
        self._stopper.release()
        self._steering.reset()

    def _tick(self, now_s: float) -> None:
        elapsed_s = min(self._watchdog.tick(now_s), 0.3)
        self._reckoned_mps = self._reckoned_mps + self._acceleration_mps2 * elapsed_s
        if self._altitude_m is not None and self._climb_mps:
            lowest_m = self._home_altitude_m - self._settings.floor_below_m
            highest_m = self._home_altitude_m + self._settings.ceiling_above_m
            self._altitude_m = min(max(self._altitude_m + self._climb_mps * elapsed_s, lowest_m), highest_m)


def _with_height(waypoints_m: Array) -> Array:
    return np.pad(waypoints_m, ((0, 0), (0, 3 - waypoints_m.shape[1])))
