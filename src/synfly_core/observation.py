"""One camera frame with all that is known of it, and the one way to find a camera's pose."""

from dataclasses import dataclass

import numpy as np

from synfly_core.arrays import Array
from synfly_core.camera import Camera
from synfly_core.frames import rigid
from synfly_core.state import VehicleState
from synfly_core.vehicle import Vehicle


@dataclass(frozen=True)
class Observation:
    time_s: float
    image_rgb: Array
    camera: Camera
    world_from_camera: Array | None  # 4x4, with the camera's x forward, y left and z up; None without odometry
    depth_m: Array | None = None
    epoch: int = 0  # poses of different epochs share no world and no clock

    @classmethod
    def still(cls, image_rgb: Array, camera: Camera) -> "Observation":
        """A picture on its own, with no time and no place in a world."""
        return cls(0.0, image_rgb, camera, None)


def camera_pose(state: VehicleState, vehicle: Vehicle) -> Array:
    """`world_from_camera`, 4x4, for the vehicle's camera when the vehicle is in this state."""
    rotation = state.world_from_body @ vehicle.body_from_camera
    position_m = state.position_m + state.world_from_body @ np.array(vehicle.camera_position_m)
    return rigid(rotation, position_m)
