"""One seed's layout of a world: the solids that are drawn, and that crashes are judged on."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from synfly_core import Array
from synfly_sim.world import Area, Part, Thing, World

BOX, CYLINDER, SPHERE = range(3)
SKY_CLASS, GROUND_CLASS = 0, 1
ROOM_SOLIDS = 5  # indoors, the walls and the ceiling come first
_SHAPES = {"box": BOX, "cylinder": CYLINDER, "sphere": SPHERE}
_CLEARING_M = 1.0  # nothing stands this close to the start or the goal
_WALL_M = 0.2


class Solids(NamedTuple):
    """Columns of a table of solids. A cylinder's axis is its own z."""

    shape: Array
    class_id: Array
    centre_m: Array
    half_m: Array
    world_from_solid: Array

    def take(self, rows: Array) -> "Solids":
        return Solids(*(column[rows] for column in self))

    def distances_m(self, point_m: Array) -> Array:
        """From a point to each solid's surface; 0 inside."""
        local = np.abs(np.einsum("nij,ni->nj", self.world_from_solid, point_m - self.centre_m))
        gap = np.maximum(local - self.half_m, 0.0)
        radial = np.hypot(local[:, 0], local[:, 1])
        box = np.hypot(np.hypot(gap[:, 0], gap[:, 1]), gap[:, 2])
        cylinder = np.hypot(np.maximum(radial - self.half_m[:, 0], 0.0), gap[:, 2])
        sphere = np.maximum(np.hypot(radial, local[:, 2]) - self.half_m[:, 0], 0.0)
        return np.asarray(np.choose(self.shape, (box, cylinder, sphere)))


@dataclass(frozen=True)
class Scene:
    world: World
    solids: Solids
    start_m: Array
    goal_m: Array
    corners_m: Array  # the area's lowest and highest x and y
    velocities_mps: Array  # of each solid, in x, y and z

    @property
    def moves(self) -> bool:
        return bool(self.velocities_mps.any())

    def at(self, time_s: float) -> "Scene":
        """With the things that move where they are at that time."""
        if not self.moves:
            return self
        centres_m = self.solids.centre_m + time_s * self.velocities_mps
        return replace(self, solids=self.solids._replace(centre_m=centres_m))

    def clearance_m(self, point_m: Array, time_s: float = 0.0) -> float:
        """Distance to the nearest solid or the ground."""
        return float(self.at(time_s).solids.distances_m(point_m).min(initial=point_m[2]))


def build_scene(world: World, rng: np.random.Generator) -> Scene:
    start, goal = (np.array([x, 0.0, world.flying_height_m]) for x in (0.0, world.course_m))
    corners = np.array([world.course_m / 2, 0.0]) + np.outer([-0.5, 0.5], world.size_m)
    classes = world.classes
    tables = [_room(world, corners, rng)]
    velocities_mps = [np.zeros((len(tables[0].shape), 3))]
    for thing in world.objects:
        if rng.random() >= thing.chance:
            continue
        places = _places(thing, limited_area(corners, thing.within_m), rng)
        yaws = np.radians(rng.uniform(*thing.yaw_deg, len(places)))
        parts = [
            copy
            for part in (thing, *thing.parts)
            for copy in _copies(part, classes.index(part.class_name), places, yaws, rng)
        ]
        gaps = np.min([part.distances_m(point) for part in parts for point in (start, goal)], axis=0)
        tables += [part.take(gaps > _CLEARING_M) for part in parts]
        velocities_mps += [_velocities_mps(thing, len(places), rng)[gaps > _CLEARING_M]] * len(parts)
    solids = Solids(*map(np.concatenate, zip(*tables, strict=True)))
    return Scene(world, solids, start, goal, corners, np.concatenate(velocities_mps))


def limited_area(corners: Array, within_m: Area | None) -> Array:
    return corners if within_m is None else np.transpose(within_m).clip(*corners)


def _places(thing: Thing, corners: Array, rng: np.random.Generator) -> Array:
    low, high = corners
    if thing.one_per_m2:
        return rng.uniform(low, high, (rng.poisson(np.prod(high - low) / rng.uniform(*thing.one_per_m2)), 2))
    if thing.lattice_m:
        spacing = rng.uniform(*thing.lattice_m)
        axes = [
            np.arange(first, last, spacing) for first, last in zip(low + rng.random(2) * spacing, high, strict=True)
        ]
        return np.stack(np.meshgrid(*axes), -1).reshape(-1, 2)
    if thing.along_edge_m:
        ring = np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])
        walked = np.append(0.0, np.abs(np.diff(ring, axis=0)).sum(1).cumsum())
        spacing = rng.uniform(*thing.along_edge_m)
        stops = np.arange(rng.random() * spacing, walked[-1], spacing)
        return np.stack([np.interp(stops, walked, axis) for axis in ring.T], -1)
    spans = np.reshape(thing.at_m or [], (-1, 2, 2))
    return np.asarray(rng.uniform(spans[..., 0], spans[..., 1]))


def _velocities_mps(thing: Thing, count: int, rng: np.random.Generator) -> Array:
    velocities_mps = np.zeros((count, 3))
    if np.any(thing.velocity_mps):  # a thing that stands still draws nothing, so a seed keeps its layout
        lowest, highest = np.transpose(thing.velocity_mps)
        velocities_mps[:, :2] = rng.uniform(lowest, highest, (count, 2))
    return velocities_mps


def _copies(part: Part, class_id: int, places: Array, yaws: Array, rng: np.random.Generator) -> list[Solids]:
    """Each copy is drawn anew, unless they stand in a row: those are alike."""
    if part.repeat_m is None:
        return [_solids(part, class_id, places, yaws, rng) for _ in range(part.count)]
    first = _solids(part, class_id, places, yaws, rng)
    forward, left, up = (rng.uniform(*span, len(places)) for span in part.repeat_m)
    cos, sin = np.cos(yaws), np.sin(yaws)
    step_m = np.stack([cos * forward - sin * left, sin * forward + cos * left, up], -1)
    return [first._replace(centre_m=first.centre_m + index * step_m) for index in range(part.count)]


def _solids(part: Part, class_id: int, places: Array, yaws: Array, rng: np.random.Generator) -> Solids:
    count = len(places)
    width = rng.uniform(*part.width_m, count)
    length, height = (rng.uniform(*span, count) if span else width for span in (part.length_m, part.height_m))
    forward, left = (rng.uniform(*span, count) for span in part.offset_m)
    cos, sin = np.cos(yaws), np.sin(yaws)
    base = rng.uniform(*part.base_m, count)
    foot = np.stack([places[:, 0] + cos * forward - sin * left, places[:, 1] + sin * forward + cos * left, base], -1)
    lean = np.radians(rng.uniform(*part.lean_deg, count))
    heading = yaws if part.shape == "box" else rng.uniform(0, 2 * np.pi, count)
    sideways = np.stack([-np.sin(heading), np.cos(heading), np.zeros(count)], -1)
    up = np.stack([np.cos(heading) * np.sin(lean), np.sin(heading) * np.sin(lean), np.cos(lean)], -1)
    return Solids(
        np.full(count, _SHAPES[part.shape]),
        np.full(count, class_id),
        foot + up * height[:, None] / 2,
        np.stack([length, width, height], -1) / 2,
        np.stack([np.cross(sideways, up), sideways, up], -1),
    )


def _room(world: World, corners: Array, rng: np.random.Generator) -> Solids:
    """Four walls and a ceiling just outside the area; an empty table for a world in the open."""
    height = rng.uniform(*world.room_height_m) if world.room_height_m else 0.0
    inner = np.append(corners[1] - corners[0], height) / 2
    outward = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1]])
    room = Solids(
        np.full(ROOM_SOLIDS, BOX),
        np.array([2, 2, 2, 2, 3]),
        np.append(corners.mean(0), height / 2) + outward * (inner + _WALL_M / 2),
        np.where(outward, _WALL_M / 2, inner + _WALL_M),
        np.tile(np.eye(3), (ROOM_SOLIDS, 1, 1)),
    )
    return room.take(np.full(ROOM_SOLIDS, height > 0))
