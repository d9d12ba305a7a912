"""Takes labelled pictures all over a world, to train on."""

import zlib
from collections.abc import Iterator

import cv2
import numpy as np

from synfly_core import Array, Camera, InputError
from synfly_core.frames import IDENTITY, rotation_from_rpy
from synfly_core.style import Style
from synfly_io.dataset import Frame
from synfly_sim.look import draw_look
from synfly_sim.renderer import Renderer
from synfly_sim.scene import Scene, build_scene, limited_area
from synfly_sim.world import World

FRAMES_PER_SCENE = 32
HEIGHT_SPREAD_M = 0.5  # around the world's flying height
_FRAMES_PER_LOOK = 2
_ATTITUDE_ERROR_RAD = np.radians(1.5)  # of the estimator and the mount: the warp levels the rest
_LEAST_CLEARANCE_M = 0.3
_SURVEY_STREAM = 1  # flights draw from stream 0, so no flight meets a scene that was trained on


def survey(world: World, style: Style, camera: Camera, tilts: Array, seed: int, scene_number: int) -> Iterator[Frame]:
    """One scene's frames. Each is taken at one of `tilts` (n, 3, 3), the camera's attitudes in the level frame."""
    rng = scene_rng(world, style.value, seed, scene_number)
    scene = build_scene(world, rng)
    renderer, fine = Renderer(scene), doubled(camera)
    for index in range(FRAMES_PER_SCENE):
        if index % _FRAMES_PER_LOOK == 0:
            look = draw_look(scene, style, rng)
        (position, world_from_level), tilt = viewpoint(scene, rng), tilts[rng.integers(len(tilts))]
        shot = renderer.shoot(fine, position, world_from_level @ tilt)
        colour = renderer.colour(shot, look, rng)
        yield halved_frame(colour, shot.depth_m, renderer.classes(shot), scene_number, tilt)


def scene_rng(world: World, look: str, seed: int, scene_number: int) -> np.random.Generator:
    return np.random.default_rng([seed, _SURVEY_STREAM, scene_number, zlib.crc32(f"{world.name} {look}".encode())])


def doubled(camera: Camera) -> Camera:
    """Frames are drawn at twice the resolution and then halved, as the warp does on the vehicle."""
    return camera.resized(2 * camera.width, 2 * camera.height)


def halved_frame(image_rgb: Array, depth_m: Array, classes: Array, scene_number: int, tilt: Array = IDENTITY) -> Frame:
    return Frame(
        image=cv2.resize(image_rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        # The minimum, since an average would move thin obstacles away.
        depth_m=cv2.erode(depth_m, np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2],
        classes=classes[::2, ::2],
        level_from_camera=tilt,  # as the estimator believes
        scene=scene_number,
    )


def viewpoint(scene: Scene, rng: np.random.Generator) -> tuple[Array, Array]:
    """A free camera pose. Half are uniform, and half face something that reaches the flying height."""
    solids, area = scene.solids, limited_area(scene.corners_m, scene.world.view_within_m)
    for _ in range(1000):
        height = scene.world.flying_height_m + rng.uniform(-HEIGHT_SPREAD_M, HEIGHT_SPREAD_M)
        place, yaw = rng.uniform(*area), rng.uniform(*np.radians(scene.world.view_yaw_deg))
        tall = np.flatnonzero(np.abs(solids.centre_m[:, 2] - height) < solids.half_m[:, 2] + 0.3)
        if len(tall) and rng.random() < 0.5:
            target, bearing = rng.choice(tall), yaw + rng.normal(0, 0.45)
            spot = solids.centre_m[target, :2] + solids.world_from_solid[target, :2, :2] @ (
                solids.half_m[target, :2] * rng.uniform(-1, 1, 2)
            )
            place = spot - rng.uniform(0.6, 6.0) * np.array([np.cos(bearing), np.sin(bearing)])
        position = np.append(place, height)
        inside = (area[0] <= place).all() and (place <= area[1]).all()
        if inside and scene.clearance_m(position) > _LEAST_CLEARANCE_M:
            roll, pitch = rng.normal(0, _ATTITUDE_ERROR_RAD, 2)
            return position, rotation_from_rpy(roll, pitch, yaw)
    raise InputError(f"the world '{scene.world.name}' has no free space at its flying height")
