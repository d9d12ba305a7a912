"""Writes a scene as an SDF world, and puts a vehicle or a camera rig into that world or a user's."""

import math
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cv2
import jinja2
import numpy as np
from transforms3d.euler import mat2euler

from synfly_core import Array, Camera, InputError
from synfly_sim.gazebo.meshes import obj_text, outlines
from synfly_sim.gazebo.surfaces import surface
from synfly_sim.scene import BOX, GROUND_CLASS, ROOM_SOLIDS, Scene, Solids

PHYSICS_STEP_S = 0.004
_GROUND_MARGIN_M, _SHADOW_MARGIN_M = 150.0, 8.0
_TOUCHABLE_ABOVE_M = 3.6  # the start. What is higher is above the ceiling, and would only slow the physics.
_GROUND_PX, _SHADE = 2048, 130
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


def scene_sdf(scene: Scene, rng: np.random.Generator, folder: Path, site: int | None = None) -> ElementTree.Element:
    """Textures and meshes go into `folder`. A `site` keeps its materials from scene to scene, as a real place does."""

    def painted(name: str) -> tuple[Array, float]:
        return surface(name, rng if site is None else np.random.default_rng([site, zlib.crc32(name.encode())]))

    classes, indoors = scene.world.classes, bool(scene.world.room_height_m)
    azimuth, elevation = rng.uniform(0, math.tau), rng.uniform(1.0, 1.3) if indoors else rng.uniform(0.5, 1.2)
    sun = np.append(math.cos(elevation) * np.array([math.cos(azimuth), math.sin(azimuth)]), math.sin(elevation))
    light = {"direction": -sun, "sun": rng.uniform(0.5, 1.0), "ambient": rng.uniform(0.45, 0.7)}
    middle_m, side_m = scene.corners_m.mean(0), np.ptp(scene.corners_m, axis=0).max() + 2 * _SHADOW_MARGIN_M
    tile, tile_m = painted("floor" if indoors else "ground")
    inside = np.arange(len(scene.solids.shape)) >= (ROOM_SOLIDS if indoors else 0)
    casters = scene.solids.take(inside & ~scene.velocities_mps.any(1))
    shaded = _with_shadows(tile, tile_m, outlines(casters), sun, middle_m, side_m)
    plain = _slab(middle_m, side_m + 2 * _GROUND_MARGIN_M, -0.03)
    layers = [(_slab(middle_m, side_m, 0.0), shaded, side_m), (plain, tile, tile_m)]
    paints = {class_id: painted(classes[class_id]) for class_id in np.unique(scene.solids.class_id)}
    models: list[dict[str, Any]] = []
    for velocity_mps in np.unique(np.vstack([np.zeros(3), scene.velocities_mps]), axis=0):
        solids, still = scene.solids.take((scene.velocities_mps == velocity_mps).all(1)), not velocity_mps.any()
        parts = [(solids.take(solids.class_id == kind), *paints[kind]) for kind in np.unique(solids.class_id)]
        solids = Solids(*map(np.concatenate, zip(plain, solids, strict=True))) if still else solids
        models.append(
            {
                "velocity": None if still else velocity_mps,
                "visuals": _visuals(layers * still + parts, folder / f"model_{len(models)}"),
                "collisions": _collisions(solids, scene.start_m[2] + _TOUCHABLE_ABOVE_M),
            }
        )
    sky = np.array([0.55, 0.7, 0.92]) + rng.random() * np.array([0.3, 0.15, -0.04])
    return _element("world.sdf", models=models, light=light, sky=sky)


def _visuals(layers: list[tuple[Solids, Array, float]], stem: Path) -> list[dict[str, Any]]:
    visuals = []
    for index, (solids, tile, tile_m) in enumerate(layers):
        mesh, texture = (stem.with_name(f"{stem.name}_{index}{suffix}") for suffix in (".obj", ".png"))
        mesh.write_text(obj_text(solids, tile_m), encoding="ascii")
        texture.write_bytes(cv2.imencode(".png", tile[..., ::-1])[1].tobytes())
        visuals.append({"label": solids.class_id[0], "mesh": mesh, "texture": texture})
    return visuals


def _collisions(solids: Solids, below_m: float) -> list[dict[str, Any]]:
    lowest_m = solids.centre_m[:, 2] - (np.abs(solids.world_from_solid[:, 2]) * solids.half_m).sum(1)
    return [
        {"shape": shape, "pose": (*centre, *mat2euler(axes)), "size": 2 * half}
        for shape, _, centre, half, axes in zip(*solids.take(lowest_m < below_m), strict=True)
    ]


def _slab(middle_m: Array, side_m: float, top_m: float) -> Solids:
    fields = BOX, GROUND_CLASS, (*middle_m, top_m - 0.5), (side_m / 2, side_m / 2, 0.5), np.eye(3)
    return Solids(*(np.array([value]) for value in fields))


def _with_shadows(
    tile: Array, tile_m: float, casters: list[Array], sun: Array, middle_m: Array, side_m: float
) -> Array:
    """A square of ground with the shadows painted in. Without a GPU, Gazebo's own cost 0.2 s a frame."""
    tile_px, per_m = max(round(_GROUND_PX * tile_m / side_m), 2), _GROUND_PX / side_m
    repeats = -(-_GROUND_PX // tile_px)
    ground = np.tile(cv2.resize(tile, (tile_px, tile_px), interpolation=cv2.INTER_AREA), (repeats, repeats, 1))
    light = np.full((_GROUND_PX, _GROUND_PX), 255, np.uint8)
    for points in casters:
        fallen = points[:, :2] - points[:, 2:].clip(0) * sun[:2] / sun[2]
        pixels = (fallen - middle_m) * (per_m, -per_m) + _GROUND_PX / 2
        cv2.fillConvexPoly(light, cv2.convexHull(pixels.astype(np.int32)), _SHADE)
    return cv2.multiply(
        ground[:_GROUND_PX, :_GROUND_PX], cv2.cvtColor(cv2.blur(light, (3, 3)), cv2.COLOR_GRAY2RGB), scale=1 / 255
    )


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
