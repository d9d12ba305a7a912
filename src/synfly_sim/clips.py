"""Films short labelled clips all over a world, with their times and true poses."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, rigid, tilt_of
from synfly_core.style import Style
from synfly_io.dataset import Frame
from synfly_sim.camera_path import free_path
from synfly_sim.look import Look, bared, draw_look
from synfly_sim.renderer import Renderer
from synfly_sim.scene import Scene, build_scene
from synfly_sim.survey import doubled, halved_frame, scene_rng
from synfly_sim.world import World

_FRAMES_PER_CLIP, _CLIPS_PER_SCENE = 8, 4
FRAMES_PER_SCENE = _FRAMES_PER_CLIP * _CLIPS_PER_SCENE
_SMOOTHED_SHARE = 0.4  # the rest are drawn at one ray a pixel, with the jagged edges of a simulated camera
_FLAT_SHARE = 0.15  # of the bare clips have flat colours and no sensor
_LONGEST_READOUT_S, _LONGEST_EXPOSURE_S = 0.03, 0.03
_BLUR_SIDE_PX = 7


def film_scene(world: World, style: Style, camera: Camera, fast: bool, seed: int, scene_number: int) -> Iterator[Frame]:
    rng = scene_rng(world, f"{style.value} clips {camera}" + " fast" * fast, seed, scene_number)
    scene = build_scene(world, rng)
    for index in range(_CLIPS_PER_SCENE):
        for frame in _film(scene, _look(scene, style, rng), camera, fast, rng):
            yield replace(frame, scene=scene_number, clip=scene_number * _CLIPS_PER_SCENE + index)


def _look(scene: Scene, style: Style, rng: np.random.Generator) -> Look:
    """Randomised clips are often barer than stills, since a surface without texture shows no parallax."""
    look, draw, bare_share = draw_look(scene, style, rng), rng.random(), scene.world.bare_share
    if style is not Style.RANDOMISED or draw > bare_share:
        return look
    if draw > _FLAT_SHARE * bare_share:
        return bared(look, rng.uniform(0.2, 0.9) if bare_share < 1 else 1.0, rng)
    flat = draw_look(scene, Style.CRUDE, rng)
    flat.materials[1:, :3] = rng.uniform(0.15, 0.85, (len(flat.materials) - 1, 3))
    return replace(flat, light=flat.light._replace(sun=look.light.sun))


def _film(scene: Scene, look: Look, camera: Camera, fast: bool, rng: np.random.Generator) -> Iterator[Frame]:
    path, smoothed = free_path(scene, _FRAMES_PER_CLIP, rng, fast), rng.random() < _SMOOTHED_SHARE
    readout_s, exposure_s = smoothed * rng.uniform(-0.5, 1, 2).clip(0) * (_LONGEST_READOUT_S, _LONGEST_EXPOSURE_S)
    if smoothed and look.sensor and rng.random() < 0.7:  # a fine camera's frames are sharp and clean once shrunk
        look = replace(look, sensor=replace(look.sensor, blur_px=(0.0, 0.0), noise=0.3 * look.sensor.noise))
    for time_s in path.times_s:
        renderer = Renderer(scene.at(time_s))
        (position_m, rotation), turn_radps = path.pose(time_s), path.turn_rate_radps(time_s)
        lens = doubled(camera) if smoothed else camera
        shot = renderer.shoot(lens, position_m, rotation, turn_radps * readout_s if readout_s else None)
        pictures = renderer.colour(shot, look, rng), shot.depth_m, renderer.classes(shot)
        tilt = tilt_of(rotation)
        frame = halved_frame(*pictures, 0, tilt) if smoothed else Frame(*pictures, tilt, 0)
        about_x, about_y, _ = exposure_s * turn_radps @ rotation @ CAMERA_FROM_OPTICAL
        yield replace(
            frame,
            image=_smeared(frame.image, -about_y * camera.fx, about_x * camera.fy),
            time_s=time_s - path.times_s[0],
            world_from_camera=rigid(rotation, position_m),
        )


def _smeared(image_rgb: Array, right_px: float, down_px: float) -> Array:
    """Blurred along a motion of that many pixels."""
    if max(abs(right_px), abs(down_px)) < 0.5:
        return image_rgb
    along = np.linspace(-0.5, 0.5, 16)[:, None, None]
    offsets = np.arange(_BLUR_SIDE_PX) - _BLUR_SIDE_PX // 2
    weights_x = (1 - np.abs(offsets - along * right_px)).clip(0)
    weights_y = (1 - np.abs(offsets[:, None] - along * down_px)).clip(0)
    kernel = (weights_x * weights_y).sum(0)
    return cv2.filter2D(image_rgb, -1, kernel / kernel.sum())
