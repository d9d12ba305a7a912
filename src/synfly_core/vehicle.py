"""The airframe, and where its camera sits in the body frame."""

import numpy as np
from pydantic import Field

from synfly_core.arrays import Array
from synfly_core.camera import Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, rotation_from_rpy
from synfly_core.yaml_file import Settings


class Vehicle(Settings):
    vehicle_radius_m: float = Field(default=0.2, gt=0)  # to the propeller tips
    camera_position_m: tuple[float, float, float] = (0.0, 0.0, 0.0)
    camera_rpy_deg: tuple[float, float, float] = (0.0, 0.0, 0.0)  # a positive pitch looks down

    def body_from_camera(self, camera: Camera | None = None) -> Array:
        """The mount; or with a `camera`, the way that its images face."""
        mount = rotation_from_rpy(*np.radians(self.camera_rpy_deg))
        if camera is None:
            return mount
        return np.asarray(mount @ CAMERA_FROM_OPTICAL @ camera.image_from_lens.T @ CAMERA_FROM_OPTICAL.T)
