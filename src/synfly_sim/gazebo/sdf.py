"""Writes a scene as an SDF world, and puts a vehicle or a camera rig into that world or a user's."""

import math
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cv2
import jinja2
import numpy as np
from transforms3d.euler import mat2euler

from synfly_core import Camera, InputError
from synfly_sim.gazebo.meshes import obj_text
from synfly_sim.gazebo.surfaces import surface
from synfly_sim.scene import BOX, GROUND_CLASS, Scene, Solids

PHYSICS_STEP_S = 0.004
_GROUND_MARGIN_M = 150.0
_SYSTEMS = {
    "physics": "Physics",
    "user-commands": "UserCommands",
    "sensors": "Sensors",
    "imu": "Imu",
    "contact": "Contact",
    "scene-broadcaster": "SceneBroadcaster",
}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters["numbers"] = lambda values: " ".join(
    f"{value:.5g}" if abs(value) < 1 else f"{value:.4f}" for value in values
)


def scene_sdf(scene: Scene, rng: np.random.Generator, folder: Path) -> ElementTree.Element:
    """Textures and meshes go into `folder`."""
    classes, indoors = scene.world.classes, bool(scene.world.room_height_m)
    low, high = scene.corners_m
    slab = np.append((low + high) / 2, -0.5), np.append((high - low) / 2 + _GROUND_MARGIN_M, 0.5), np.eye(3)
    ground = Solids(*(np.array([value]) for value in (BOX, GROUND_CLASS, *slab)))
    solids, visuals = Solids(*map(np.concatenate, zip(ground, scene.solids, strict=True))), []
    for class_id in np.unique(solids.class_id):
        name = classes[class_id]
        tile, tile_m = surface("floor" if indoors and class_id == GROUND_CLASS else name, rng)
        mesh, texture = folder / f"class_{class_id}.obj", folder / f"class_{class_id}.png"
        mesh.write_text(obj_text(solids.take(solids.class_id == class_id), tile_m), encoding="ascii")
        texture.write_bytes(cv2.imencode(".png", tile[..., ::-1])[1].tobytes())
        shadows = name not in (("ground", "ceiling", "wall") if indoors else ("ground",))
        visuals.append({"label": class_id, "mesh": mesh, "texture": texture, "shadows": shadows})
    # What is far above the flying height cannot be touched, and would only slow the physics.
    lowest_m = solids.centre_m[:, 2] - (np.abs(solids.world_from_solid[:, 2]) * solids.half_m).sum(1)
    collisions = [
        {"shape": shape, "pose": (*centre, *mat2euler(axes)), "size": 2 * half}
        for shape, _, centre, half, axes in zip(*solids.take(lowest_m < scene.start_m[2] + 1.5), strict=True)
    ]
    azimuth, elevation = rng.uniform(0, math.tau), rng.uniform(1.0, 1.3) if indoors else rng.uniform(0.5, 1.2)
    sunward = math.cos(elevation) * math.cos(azimuth), math.cos(elevation) * math.sin(azimuth), math.sin(elevation)
    light = {"direction": -np.array(sunward), "sun": rng.uniform(0.5, 1.0), "ambient": rng.uniform(0.45, 0.7)}
    sky = np.array([0.55, 0.7, 0.92]) + rng.random() * np.array([0.3, 0.15, -0.04])
    return _element("world.sdf", visuals=visuals, collisions=collisions, light=light, sky=sky)


def read_sdf(path: Path) -> ElementTree.Element:
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
    if root.find("world") is None:
        raise InputError(f"{path}: an SDF file with a <world> is needed")
    return root


def write_world(
    root: ElementTree.Element, path: Path, template: str, camera: Camera, speed: float, **values: Any
) -> str:
    """Add a model and the systems that it needs, and return the world's name. A `speed` of 0 is as fast as can be."""
    if camera.distortion:
        raise InputError("Gazebo's camera is a pinhole without distortion")
    world = root.findall("world")[0]
    for physics in world.findall("physics"):
        world.remove(physics)
    world.insert(0, _element("physics.sdf", step_s=PHYSICS_STEP_S, speed=speed))
    present = {plugin.get("name", "").rpartition("::")[2] for plugin in world.findall("plugin")}
    for library, system in _SYSTEMS.items():
        if system not in present:
            ElementTree.SubElement(
                world, "plugin", filename=f"gz-sim-{library}-system", name=f"gz::sim::systems::{system}"
            )
    world.append(_element(template, camera=camera, fov_rad=2 * math.atan(camera.width / 2 / camera.fx), **values))
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    return world.get("name", "default")


def _element(template: str, **values: Any) -> ElementTree.Element:
    return ElementTree.fromstring(_TEMPLATES.get_template(template).render(**values))
