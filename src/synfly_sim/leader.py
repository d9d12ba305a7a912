"""Another drone in the built-in simulator, which flies a given path and is drawn into the camera's pictures."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL
from synfly_core.state import VehicleState
from synfly_sim.turntable.mesh import Lighting, Mesh

_LIGHTING = Lighting(np.array([0.3, 0.4, 0.866]))


@dataclass(frozen=True)
class Leader:
    mesh: Mesh
    path: list[VehicleState]  # at even steps of time, from 0

    def at(self, time_s: float) -> VehicleState:
        return self.path[
            min(round(time_s / max(self.path[-1].time_s, 1e-9) * (len(self.path) - 1)), len(self.path) - 1)
        ]

    def drawn(
        self,
        time_s: float,
        image_rgb: Array,
        depth_m: Array,
        camera: Camera,
        position_m: Array,
        world_from_camera: Array,
    ) -> tuple[Array, bool]:
        """The picture with the leader behind whatever is nearer, and whether its middle is in the camera's field."""
        state, world_from_optical = self.at(time_s), world_from_camera @ CAMERA_FROM_OPTICAL
        optical = (state.position_m - position_m) @ world_from_optical
        if optical[2] < 2 * self.mesh.radius_m:
            return image_rgb, False
        (x, y), reach = camera.project(optical[None])[0], 1.5 * camera.fx * self.mesh.radius_m / optical[2] + 2
        left, top = max(math.floor(x - reach), 0), max(math.floor(y - reach), 0)
        right, bottom = min(math.ceil(x + reach), camera.width), min(math.ceil(y + reach), camera.height)
        if right <= left or bottom <= top:
            return image_rgb, False
        rays = camera.resized(2 * camera.width, 2 * camera.height).rays()[2 * top : 2 * bottom, 2 * left : 2 * right]
        origin_m = (position_m - state.position_m) @ state.world_from_body
        fine = self.mesh.draw(origin_m, rays @ (state.world_from_body.T @ world_from_optical).T, _LIGHTING)
        rgba = cv2.resize(fine, (right - left, bottom - top), interpolation=cv2.INTER_AREA) * (
            depth_m[top:bottom, left:right, None] > optical[2]
        )
        picture = image_rgb.copy()
        window = picture[top:bottom, left:right]
        window[:] = cv2.convertScaleAbs(2 * sum(cv2.mean(image_rgb)) / 3 * rgba[..., :3] + (1 - rgba[..., 3:]) * window)
        return picture, bool(0 <= x < camera.width and 0 <= y < camera.height)
