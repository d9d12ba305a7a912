"""Draws a scene's colour, depth and class from any camera pose."""

from dataclasses import dataclass

import cv2
import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL
from synfly_sim import raycast
from synfly_sim.look import Look
from synfly_sim.scene import GROUND_CLASS, SKY_CLASS, Scene
from synfly_sim.shading import shade
from synfly_sim.textures import atlas

_MIRROR = np.array([1.0, 1.0, -1.0])


@dataclass(frozen=True)
class Shot:
    """What each pixel of one camera pose meets."""

    camera: Camera
    position_m: Array
    world_from_camera: Array
    rays: Array
    distances_m: Array
    rows: Array

    @property
    def depth_m(self) -> Array:
        """Along the optical axis. The sky reads as far, since no reading would make open space unknown."""
        along_axis = self.distances_m.reshape(self.camera.height, -1) * self.camera.rays()[..., 2]
        return np.asarray(np.minimum(along_axis, raycast.FAR_M))


class Renderer:
    def __init__(self, scene: Scene) -> None:
        self._solids = scene.solids
        self._to_unit = scene.solids.world_from_solid / scene.solids.half_m[:, None]
        # The negative rows of the sky and the ground index from the end.
        self._class_of = np.append(scene.solids.class_id, [SKY_CLASS, GROUND_CLASS]).astype(np.uint8)

    def shoot(
        self, camera: Camera, position_m: Array, world_from_camera: Array, readout_turn_rad: Array | None = None
    ) -> Shot:
        """A rolling shutter turns by the small world vector `readout_turn_rad` from its first row to its last."""
        rays = cv2.transform(camera.rays(), world_from_camera @ CAMERA_FROM_OPTICAL)
        if readout_turn_rad is not None:
            swept = cv2.transform(rays, np.cross(readout_turn_rad, np.eye(3)).T)
            rays = rays + swept * np.linspace(-0.5, 0.5, camera.height, dtype=np.float32)[:, None, None]
        rays = rays.reshape(-1, 3)
        hits = raycast.cast(self._solids, self._to_unit, position_m, rays)
        return Shot(camera, position_m, world_from_camera, rays, *hits)

    def classes(self, shot: Shot) -> Array:
        return np.asarray(self._class_of[shot.rows].reshape(shot.camera.height, -1))

    def colour(self, shot: Shot, look: Look, rng: np.random.Generator) -> Array:
        light = self._light(shot, look, look.light.shadows)
        if look.gloss:
            light += self._reflection(shot, look)
        return look.sensor.capture(light, rng) if look.sensor else cv2.convertScaleAbs(light, alpha=255)

    def _light(self, shot: Shot, look: Look, shadows: bool) -> Array:
        hits = shot.position_m, shot.rays, shot.distances_m, shot.rows
        dark = (
            raycast.shadowed(self._solids, self._to_unit, *hits, look.light.sun)
            if shadows
            else np.zeros(len(shot.rows), bool)
        )
        paint = look.material_of, look.tints, look.materials, atlas(look.patterns), look.light
        return np.asarray(
            shade(self._solids, *paint, *hits, dark, 1 / shot.camera.fx).reshape(shot.camera.height, -1, 3)
        )

    def _reflection(self, shot: Shot, look: Look) -> Array:
        """A polished floor shows a rough view from the camera's mirror image."""
        width, height = shot.camera.width, shot.camera.height
        rough = shot.camera.resized(max(width // 3, 2), max(height // 3, 2))
        below = self.shoot(rough, shot.position_m * _MIRROR, _MIRROR[:, None] * shot.world_from_camera)
        mirrored = cv2.resize(self._light(below, look, shadows=False), (width, height))
        weight = look.gloss * (shot.rows == raycast.GROUND) * (1 + shot.rays[:, 2])
        return np.asarray(mirrored * weight.reshape(height, width, 1).astype(np.float32))
