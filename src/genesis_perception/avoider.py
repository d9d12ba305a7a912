"""Joins the warp, the network and the pilot. The node and the simulator both drive this one object."""

from dataclasses import replace

import numpy as np

from genesis_perception.collision_card import FAST
from genesis_perception.image_health import ImageHealth
from genesis_perception.predictor import Perception, Query
from motion_primitives import Command, Fault, Pilot, PilotSettings, Sight
from synfly_core import Array, Camera, InputError
from synfly_core.frames import IDENTITY, ORIGIN, yaw_rotation
from synfly_core.state import VehicleState
from synfly_core.vehicle import Vehicle

_AT_REST = VehicleState(0.0, ORIGIN, IDENTITY, ORIGIN)


class Avoider:
    """An image takes three steps, and `step` does them all.

    A node keeps them apart: `look` is the slow one, shares nothing with the pilot, and so may hang in a thread
    of its own while `pilot.watch` brakes.
    """

    def __init__(self, perception: Perception, settings: PilotSettings, vehicle: Vehicle) -> None:
        limits = perception.settings
        if (speed_cap_mps := settings.speed_cap_mps) > limits.max_speed_mps:
            raise InputError(
                f"a speed cap of {speed_cap_mps:g} m/s is above the {limits.max_speed_mps:g} m/s "
                "that this model was trained for" + ": try the model `fast`" * (speed_cap_mps <= FAST.max_speed_mps)
            )
        self.perception, self.pilot = perception, Pilot(limits.primitives, settings)
        self._body_from_camera, self._camera_position_m = vehicle.body_from_camera, np.array(vehicle.camera_position_m)
        self._margin_m = limits.margin_m(vehicle.vehicle_radius_m, self._camera_position_m)
        self._health = ImageHealth()

    def step(self, now_s: float, time_s: float, image_rgb: Array, camera: Camera) -> tuple[Sight, Command]:
        sight = self.look(self.arrive(now_s, time_s), image_rgb, camera)
        return sight, self.pilot.decide(now_s, sight)

    def arrive(self, now_s: float, time_s: float) -> Sight:
        """Note an image taken at `time_s`, and find the vehicle's state then."""
        self.pilot.observe_image(now_s)
        return Sight(time_s, now_s, self.pilot.history.at(time_s))

    def look(self, sight: Sight, image_rgb: Array, camera: Camera) -> Sight:
        """Fill in the probabilities, or the fault. Without odometry they are for a level vehicle at rest."""
        try:
            query = self.query(sight.state, image_rgb, camera.for_image(image_rgb))
        except InputError as error:
            return replace(sight, fault=Fault.UNCALIBRATED, detail=str(error))
        try:
            probabilities, view = self.perception.answer(query)
        except Exception as error:  # whatever went wrong, the answer is to brake and say so
            return replace(sight, fault=Fault.INFERENCE_FAILED, detail=str(error))
        if np.isnan(probabilities).any():
            return replace(sight, probabilities=probabilities[0], fault=Fault.INFERENCE_FAILED, detail="it gave NaN")
        return replace(
            sight, probabilities=probabilities[0], view=view, fault=self._health.check(image_rgb, sight.state)
        )

    def query(self, state: VehicleState | None, image_rgb: Array, camera: Camera) -> Query:
        """The frame as the level frame sees it."""
        state = state or _AT_REST
        level_from_world = yaw_rotation(-state.yaw_rad)
        level_from_body = level_from_world @ state.world_from_body
        # A glitch in the odometry can imply any acceleration, and the vehicle flies none much past the grid's.
        limit = 1.5 * self.perception.settings.primitives.max_acceleration_mps2
        return Query(
            image_rgb,
            camera,
            level_from_body @ self._body_from_camera,
            level_from_body @ self._camera_position_m,
            (level_from_world @ state.velocity_world_mps)[None],
            (level_from_world @ state.acceleration_world_mps2).clip(-limit, limit)[None],
            self._margin_m,
        )
