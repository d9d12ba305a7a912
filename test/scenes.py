"""Small scenes whose answers are known."""

import numpy as np

from synfly_core.frames import IDENTITY, rigid, rotation_and_position, yaw_rotation
from synfly_sim import Style, World
from synfly_sim.look import draw_look
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene

EYE_M = np.array([0.0, 0.0, 1.5])


def world_with(*objects, **keys):
    return World.model_validate({"name": "test", "objects": objects, **keys})


def trunk(x, y):
    return {"class": "trunk", "shape": "cylinder", "width_m": 0.6, "height_m": 6, "at_m": [[x, y]]}


def wall(x, y, length_m, yaw_deg=90):
    size = {"length_m": length_m, "width_m": 0.2, "height_m": 4}
    return {"class": "wall", "shape": "box", **size, "at_m": [[x, y]], "yaw_deg": yaw_deg}


def photograph(world, camera, rotation=IDENTITY, style=Style.CRUDE, seed=0):
    """Colour and depth from the start of the course."""
    rng = np.random.default_rng(seed)
    scene = build_scene(world, rng)
    renderer = Renderer(scene)
    shot = renderer.shoot(camera, EYE_M, rotation)
    return renderer.colour(shot, draw_look(scene, style, rng), rng), shot.depth_m


def filmed(world, camera, places, style=Style.RANDOMISED, seed=0, period_s=0.1):
    """For each place (x, y, z, yaw) from the start of the course: a time, colour, a 4x4 pose and depth."""
    rng = np.random.default_rng(seed)
    scene = build_scene(world, rng)
    look, frames = draw_look(scene, style, rng), []
    for index, (*offset_m, yaw_rad) in enumerate(places):
        renderer, pose = Renderer(scene.at(index * period_s)), rigid(yaw_rotation(yaw_rad), EYE_M + offset_m)
        shot = renderer.shoot(camera, *rotation_and_position(pose)[::-1])
        frames.append((index * period_s, renderer.colour(shot, look, rng), pose, shot.depth_m))
    return frames
