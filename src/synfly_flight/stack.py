"""The flight stack: events go in, and commands with their reasons come out.

It does no I/O and reads no clock, so the node, the simulator and a replay all get the same answers.
"""

from dataclasses import dataclass, replace
from typing import overload

import numpy as np

from genesis_perception.collision.card import FAST
from genesis_perception.collision.predictor import Perception, Query
from synfly_core import Array, Camera, InputError
from synfly_core.frames import IDENTITY, ORIGIN, rotation_and_position
from synfly_core.observation import Observation, camera_pose
from synfly_core.state import VehicleState
from synfly_core.vehicle import Vehicle
from synfly_flight import events
from synfly_flight.pilot.command import Command, Fault
from synfly_flight.pilot.pilot import Pilot, PilotSettings, Sight
from synfly_flight.safety.goal_gate import GoalGate
from synfly_flight.safety.image_health import ImageHealth
from synfly_flight.settings import StackSettings

_AT_REST = VehicleState(0.0, ORIGIN, IDENTITY, ORIGIN)


@dataclass(frozen=True)
class Answer:
    command: Command
    faults: list[tuple[Fault, str]]  # all that are present, each with its detail
    sight: Sight | None = None  # None for a brake that answers no image

    @property
    def reason(self) -> str:
        """Every present fault, or else the command's own reason."""
        return "; ".join(fault.explained(detail) for fault, detail in self.faults) or self.command.reason


class FlightStack:
    """An image takes three steps: `FrameArrived`, `look` and `FrameSeen`. A `Frame` event does them all.

    A node keeps them apart: `look` is the slow one, shares nothing with the pilot, and so may hang in a thread
    of its own while a `Tick` brakes.
    """

    def __init__(self, perception: Perception, settings: PilotSettings, vehicle: Vehicle) -> None:
        limits = perception.settings
        if (speed_cap_mps := settings.speed_cap_mps) > limits.max_speed_mps:
            raise InputError(
                f"a speed cap of {speed_cap_mps:g} m/s is above the {limits.max_speed_mps:g} m/s "
                "that this model was trained for" + ": try the model `fast`" * (speed_cap_mps <= FAST.max_speed_mps)
            )
        self.perception, self._vehicle = perception, vehicle
        self._pilot = Pilot(limits.primitives, settings)
        self._goals = GoalGate(self._pilot)
        self._margin_m = limits.margin_m(vehicle.vehicle_radius_m, np.array(vehicle.camera_position_m))
        self._health = ImageHealth()
        self._depth_m: Array | None = None
        self.history = self._pilot.history  # for callers to read: only events change it

    @classmethod
    def from_settings(cls, perception: Perception, settings: StackSettings) -> "FlightStack":
        perception.settings.check_height(settings.flying_height_m)
        return cls(perception, settings, settings)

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
        match event:
            case events.Odometry():
                self._pilot.observe_odometry(now_s, event.state)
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
                self._depth_m = event.depth_m
            case events.Tick():
                if brake := self._pilot.watch(now_s):
                    return Answer(brake, self._pilot.faults(now_s))
            case events.FrameArrived():
                self._pilot.observe_image(now_s)
            case events.FrameSeen():
                command = self._pilot.decide(now_s, event.sight)
                return Answer(command, self._pilot.faults(now_s), event.sight)
            case events.Frame():
                arrival = events.FrameArrived(now_s, event.time_s)
                self.take(arrival)
                sight = self.look(self.sight_for(arrival), event.image_rgb, event.camera, event.depth_m)
                return self.take(events.FrameSeen(now_s, sight))
        return None

    def sight_for(self, arrival: events.FrameArrived) -> Sight:
        """What `look` starts from: the vehicle's state when the image was taken. Ask as soon as the image arrives."""
        return Sight(arrival.time_s, arrival.now_s, self.history.at(arrival.time_s), epoch=self.history.epoch)

    def look(self, sight: Sight, image_rgb: Array | str, camera: Camera | str, depth_m: Array | None = None) -> Sight:
        """Fill in the probabilities, or the fault. Text in place of the image or the camera says why there is none."""
        if isinstance(image_rgb, str):
            return replace(sight, fault=Fault.IMAGE_UNDECODABLE, detail=image_rgb)
        if isinstance(camera, str):
            return replace(sight, fault=Fault.UNCALIBRATED, detail=camera)
        depth_m = self._depth_m if depth_m is None else depth_m
        try:
            query = self.query(sight, image_rgb, camera.for_image(image_rgb), depth_m)
        except InputError as error:
            return replace(sight, fault=Fault.UNCALIBRATED, detail=str(error))
        try:
            probabilities, view = self.perception.answer(query)
        except Exception as error:  # whatever went wrong, the answer is to brake and say so
            return replace(sight, fault=Fault.INFERENCE_FAILED, detail=str(error))
        if np.isnan(probabilities).any():
            return replace(sight, probabilities=probabilities[0], fault=Fault.INFERENCE_FAILED, detail="it gave NaN")
        fault = self._health.check(image_rgb, sight.state)
        return replace(sight, probabilities=probabilities[0], view=view, fault=fault)

    def query(self, sight: Sight, image_rgb: Array, camera: Camera, depth_m: Array | None = None) -> Query:
        """The frame as the level frame sees it. Without odometry the vehicle is taken to be level and at rest."""
        world_from_camera = camera_pose(sight.state, self._vehicle) if sight.state else None
        level = (sight.state or _AT_REST).in_level_frame()
        # A glitch in the odometry can imply any acceleration, and the vehicle flies none much past the grid's.
        limit = 1.5 * self.perception.settings.primitives.max_acceleration_mps2
        return Query(
            Observation(sight.time_s, image_rgb, camera, world_from_camera, depth_m, sight.epoch),
            *rotation_and_position(camera_pose(level, self._vehicle)),
            level.velocity_world_mps[None],
            level.acceleration_world_mps2.clip(-limit, limit)[None],
            self._margin_m,
        )
