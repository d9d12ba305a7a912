"""Small scenes whose answers are known."""

import numpy as np

from synfly_core.frames import IDENTITY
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
