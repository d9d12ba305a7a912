"""A green screen as an amateur sets one up: unevenly lit, with a fold, spill on the model and the room beside it."""

import cv2
import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, IDENTITY, rotation_from_rpy
from synfly_io.augmentation import grained
from synfly_sim.turntable.mesh import Lighting, Mesh

_FOV_DEG = 36.0
_FILL = 0.92  # of the frame's shorter side, that a ball around the mesh takes
_WALL_PX, _WALL_DEG = 512, 120.0


class Studio:
    def __init__(self, mesh: Mesh, width: int, height: int, rng: np.random.Generator) -> None:
        self.camera, self._mesh, self._rng = Camera.from_fov(width, height, _FOV_DEG), mesh, rng
        self.distance_m = mesh.radius_m / np.sin(np.arctan(_FILL * min(width, height) / 2 / self.camera.fx))
        # Large frames have the detail anyway.
        self._fine = self.camera.resized(2 * width, 2 * height) if width * height <= 640 * 480 else self.camera
        green = np.array([rng.uniform(30, 90), rng.uniform(150, 210), rng.uniform(40, 100)])
        wall = (
            green
            * (1 + 0.08 * cv2.resize(rng.standard_normal((9, 9)), (_WALL_PX,) * 2, interpolation=cv2.INTER_CUBIC))[
                ..., None
            ]
        )
        wall[round(0.55 * _WALL_PX) :] *= rng.uniform(0.92, 1.08)
        room = cv2.resize(
            rng.uniform(40, 180, (40, 40, 1)) * rng.uniform(0.9, 1.1, (40, 40, 3)),
            (_WALL_PX,) * 2,
            interpolation=cv2.INTER_NEAREST,
        )
        beside = np.abs(np.linspace(-0.5, 0.5, _WALL_PX)) * _WALL_DEG > 0.46 * _FOV_DEG
        self._wall = np.where(beside[:, None] & (width > 1.2 * height), room, wall).clip(0, 255).astype(np.uint8)
        self._spill = tuple(0.85 + 0.3 * green / green.max())
        self.relight()

    def relight(self) -> None:
        sun = rotation_from_rpy(0, -self._rng.uniform(0.2, 1.4), self._rng.uniform(-np.pi, np.pi))[:, 0]
        self._lighting = Lighting(sun, self._rng.uniform(0.2, 0.9), self._rng.uniform(0, 0.8), self._spill)

    def pose(self, azimuth_rad: float, elevation_rad: float, pan_rad: float = 0.0) -> tuple[Array, Array]:
        """The camera's position and attitude on the mesh's axes. Without a pan, it looks at the mesh."""
        aimed = rotation_from_rpy(0, elevation_rad, azimuth_rad + np.pi)
        return -self.distance_m * aimed[:, 0], aimed @ (rotation_from_rpy(0, 0, pan_rad) if pan_rad else IDENTITY)

    def film(self, azimuth_rad: float, elevation_rad: float, pan_rad: float = 0.0) -> tuple[Array, Array]:
        """The frame, and the true alpha from 0 to 1."""
        position, attitude = self.pose(azimuth_rad, elevation_rad, pan_rad)
        camera, size = self.camera, (self.camera.width, self.camera.height)
        drawn = self._mesh.draw(
            position, cv2.transform(self._fine.rays(), attitude @ CAMERA_FROM_OPTICAL), self._lighting
        )
        drawn = cv2.resize(drawn, size, interpolation=cv2.INTER_AREA)
        step = _WALL_PX / np.radians(_WALL_DEG)
        wall_from_pixel = np.array(
            [
                [step / camera.fx, 0, _WALL_PX / 2 - step * (camera.cx / camera.fx + pan_rad)],
                [0, step / camera.fy, _WALL_PX / 2 - step * camera.cy / camera.fy],
            ]
        )
        wall = cv2.warpAffine(
            self._wall,
            wall_from_pixel,
            size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        return grained(cv2.convertScaleAbs(255 * drawn[..., :3] + wall * (1 - drawn[..., 3:])), 1.5, self._rng), drawn[
            ..., 3
        ]
