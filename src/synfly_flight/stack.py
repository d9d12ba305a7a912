"""The flight stack: events go in, and commands with their reasons come out.

It does no I/O and reads no clock, so the node, the simulator and a replay all get the same answers.
"""

from dataclasses import dataclass, replace
from typing import overload

import numpy as np

from genesis_perception.collision.card import FAST, RANGE_TASK
from genesis_perception.collision.perception import Perception, Query
from genesis_perception.collision.ranging.picture import RangePicture
from synfly_core import Array, Camera, InputError
from synfly_core.frames import IDENTITY, ORIGIN, rotation_and_position
from synfly_core.observation import Observation, camera_pose
from synfly_core.state import VehicleState
from synfly_core.vehicle import Vehicle
from synfly_flight import events
from synfly_flight.depth_input import LOST, DepthInput
from synfly_flight.pilot.command import Command, Fault
from synfly_flight.pilot.looking import doubt_of, is_low
from synfly_flight.pilot.navigator import Navigator
from synfly_flight.pilot.pilot import Pilot, PilotSettings
from synfly_flight.pilot.warm_up import compile_kernels
from synfly_flight.safety.goal_gate import GoalGate
from synfly_flight.safety.image_health import ImageHealth
from synfly_flight.settings import StackSettings
from synfly_flight.sight import Sight

_AT_REST = VehicleState(0.0, ORIGIN, IDENTITY, ORIGIN)
_POSE_WITHIN_S = 0.12
_NO_POSE = f"no odometry is within {_POSE_WITHIN_S:g} s of the image when it arrives, so range cannot be measured"
_TWIST_REPLACED = "odometry's twist is empty or in another frame, so the velocity comes from its pose"


@dataclass(frozen=True)
class Answer:
    command: Command
    faults: list[tuple[Fault, str]]  # all that are present, each with its detail
    sight: Sight | None = None  # None for a brake that answers no image
    notices: tuple[str, ...] = ()  # what the user should know, though it stops nothing

    @property
    def fault_names(self) -> list[str]:
        """As `/diagnostics` and a flight's verdict give them."""
        return [fault.name.lower() for fault, _ in self.faults]

    @property
    def reason(self) -> str:
        """Every present fault, or else the command's own reason and any notice."""
        faults = [fault.explained(detail) for fault, detail in self.faults]
        return "; ".join(faults or [self.command.reason, *self.notices])


class FlightStack:
    """An image takes three steps: `FrameArrived`, `look` and `FrameSeen`. A `Frame` event does them all.

    A node keeps them apart: `look` is the slow one, shares nothing with the pilot, and so may hang in a thread
    of its own while a `Tick` brakes.
    """

    def __init__(
        self, perception: Perception, settings: PilotSettings, vehicle: Vehicle, use_depth: bool = False
    ) -> None:
        limits = perception.settings
        if (speed_cap_mps := settings.speed_cap_mps) > limits.max_speed_mps:
            raise InputError(
                f"a speed cap of {speed_cap_mps:g} m/s is above the {limits.max_speed_mps:g} m/s "
                "that this model was trained for" + ": try the model `fast`" * (speed_cap_mps <= FAST.max_speed_mps)
            )
        if use_depth and not perception.takes_depth:
            raise InputError("this model answers from one colour frame, and cannot use depth: take a range model")
        self.perception, self._vehicle, self._use_depth = perception.fresh(), vehicle, use_depth
        self._pilot = Pilot(limits.primitives, settings, vehicle.vehicle_radius_m)
        self._goals = GoalGate(self._pilot)
        self._margin_m = limits.margin_m(vehicle.vehicle_radius_m, np.array(vehicle.camera_position_m))
        self._health = ImageHealth()
        self.navigator = Navigator(limits.primitives, limits.vehicle_radius_m + self._margin_m)
        if perception.task == RANGE_TASK:
            compile_kernels()
        self._spoilt = 0  # added to the epoch, so that the perception forgets frames that proved false
        self.history = self._pilot.history  # for callers to read: only events change it
        self.depth = DepthInput(self.history, vehicle)

    @classmethod
    def from_settings(cls, perception: Perception, settings: StackSettings) -> "FlightStack":
        perception.settings.check_height(settings.flying_height_m)
        return cls(perception, settings, settings, settings.use_depth)

    @property
    def world_frame(self) -> str:
        """The odometry's name for its world, or nothing until odometry comes."""
        return self._goals.world_frame or ""

    @overload
    def take(self, event: events.Frame | events.FrameSeen) -> Answer: ...
    @overload
    def take(self, event: events.Event) -> Answer | None: ...
    def take(self, event: events.Event) -> Answer | None:
        """Every `Frame` and `FrameSeen` is answered, and a `Tick` is while there is a fault."""
        now_s = event.now_s
        if not isinstance(event, events.Goal | events.Depth):  # a replay may give these at times of their own
            self._goals.on_time(now_s)
        match event:
            case events.Odometry():
                jump = self._pilot.observe_odometry(now_s, event.state, event.child_frame)
                if jump and jump.restart:
                    self._goals.on_restart(now_s)
                self._goals.on_world_frame(now_s, event.world_frame)
            case events.Imu():
                self.history.add_imu(event.time_s, event.specific_force_body_mps2)
            case events.Engaged():
                self._goals.on_engaged(now_s, event.engaged)
            case events.Goal() | events.FollowGoal():
                self._goals.on_goal(now_s, event)
            case events.GoalRefused():
                self._goals.refuse(event.reason)
            case events.Depth():
                self.depth.add(event.image)
            case events.Tick():
                if brake := self._pilot.watch(now_s):
                    return Answer(brake, self._pilot.faults(now_s))
            case events.FrameArrived():
                self._pilot.observe_image(now_s)
            case events.FrameSeen():
                command = self._pilot.decide(now_s, event.sight)
                notices = event.sight.notice, self._pilot.notice, _TWIST_REPLACED * self._pilot.twist.replaced
                return Answer(command, self._pilot.faults(now_s), event.sight, tuple(filter(None, notices)))
            case events.Frame():
                arrival = events.FrameArrived(now_s, event.time_s)
                self.take(arrival)
                sight = self.look(self.sight_for(arrival), event.image_rgb, event.camera)
                return self.take(events.FrameSeen(now_s, sight))
        return None

    def sight_for(self, arrival: events.FrameArrived) -> Sight:
        """What `look` starts from: the vehicle's state when the image was taken. Ask as soon as the image arrives."""
        state = self.history.at(arrival.time_s)
        sight = Sight(
            arrival.time_s, arrival.now_s, state, epoch=self.history.epoch, above_m=self._pilot.above_m(state)
        )
        sight = replace(sight, errand=self._pilot.errand())
        if not self._use_depth:
            return sight
        depth = self.depth.at(arrival.time_s)
        return replace(sight, depth=depth, notice="" if depth else LOST)

    def look(self, sight: Sight, image_rgb: Array | str, camera: Camera | str) -> Sight:
        """Fill in the probabilities, or the fault. Text in place of the image or the camera says why there is none."""
        if isinstance(image_rgb, str):
            return replace(sight, fault=Fault.IMAGE_UNDECODABLE, detail=image_rgb)
        if isinstance(camera, str):
            return replace(sight, fault=Fault.UNCALIBRATED, detail=camera)
        try:
            camera = camera.for_image(image_rgb)
        except InputError as error:
            return replace(sight, fault=Fault.UNCALIBRATED, detail=str(error))
        try:
            depth_m = sight.depth.seen_by(camera) if sight.depth else None
        except InputError as error:
            depth_m, sight = None, replace(sight, notice=f"{LOST} ({error})")
        query = self.query(sight, image_rgb, camera, depth_m)
        # Without a true pose and picture, its parallax would be false, now and for the frames that follow.
        unposed = replace(query, observation=replace(query.observation, world_from_camera=None))
        query = query if _is_timely(sight) else unposed
        sight = replace(sight, fault=self._health.check(query.observation, sight.state.speed_mps if sight.state else 0))
        query = unposed if sight.fault else query
        if sight.fault is Fault.IMAGE_FROZEN:  # it was stuck for some frames before that showed
            self._spoilt += 1
        try:
            outlook = self.perception.answer(query)
            sight = replace(sight, probabilities=outlook.probabilities[0], view=outlook.view)
            if np.isnan(outlook.probabilities).any():
                return replace(sight, view=None, fault=Fault.INFERENCE_FAILED, detail="it gave NaN")
            return self._with_range(sight, query, outlook.picture) if outlook.picture else sight
        except Exception as error:  # whatever went wrong, the answer is to brake and say so
            return replace(sight, fault=Fault.INFERENCE_FAILED, detail=str(error))

    def _with_range(self, sight: Sight, query: Query, picture: RangePicture) -> Sight:
        posed = sight.state if query.observation.world_from_camera is not None else None
        return replace(
            sight,
            picture=picture,
            doubt=doubt_of(picture, query.level_from_camera, sight.state.speed_mps if sight.state else 0.0),
            low=is_low(picture, query.level_from_camera),
            guidance=self.navigator.step(picture, query, posed, sight.errand) if posed else None,
            notice=sight.notice if _is_timely(sight) else _NO_POSE,
        )

    def query(self, sight: Sight, image_rgb: Array, camera: Camera, depth_m: Array | None = None) -> Query:
        """The frame as the level frame sees it. Without odometry the vehicle is taken to be level and at rest."""
        world_from_camera = camera_pose(sight.state.at(sight.time_s), self._vehicle, camera) if sight.state else None
        # Primitives lie at the held altitude, so that the room which they keep is the room for a look.
        level = replace((sight.state or _AT_REST).in_level_frame(), position_m=np.array([0.0, 0.0, sight.above_m]))
        # A glitch in the odometry can imply any acceleration, and the vehicle flies none much past the grid's.
        limit = 1.5 * self.perception.settings.primitives.max_acceleration_mps2
        return Query(
            Observation(sight.time_s, image_rgb, camera, world_from_camera, depth_m, sight.epoch + self._spoilt),
            *rotation_and_position(camera_pose(level, self._vehicle, camera)),
            level.velocity_world_mps[None],
            level.acceleration_world_mps2.clip(-limit, limit)[None],
            self._margin_m,
        )


def _is_timely(sight: Sight) -> bool:
    """Whether the odometry reaches to the image's time."""
    return sight.state is not None and abs(sight.state.time_s - sight.time_s) < _POSE_WITHIN_S
