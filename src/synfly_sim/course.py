"""All that decides a simulated flight but the model and the simulator."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from synfly_core import Camera, InputError
from synfly_core.numbers import numbers
from synfly_core.style import Style
from synfly_core.vehicle import Vehicle
from synfly_core.yaml_file import validated
from synfly_sim.scene import Scene, build_scene
from synfly_sim.world import World

_FLIGHT_STREAM = 0
_SDF_SUFFIXES = (".sdf", ".world")


class Streams(NamedTuple):
    """Each is its own, so that another style, camera or simulator flies the same scene in the same wind."""

    layout: np.random.Generator
    looks: np.random.Generator
    air: np.random.Generator
    errors: np.random.Generator
    grain: np.random.Generator
    depth: np.random.Generator


@dataclass(frozen=True)
class OwnWorld:
    """A user's SDF world, which only Gazebo can fly. The start's z is the altitude to hold."""

    sdf: Path
    start_m: tuple[float, float, float]
    goal_m: tuple[float, float]


@dataclass(frozen=True)
class Course:
    world: World
    seed: int = 0
    style: Style = Style.RANDOMISED
    speed_cap_mps: float = 3.5
    camera: Camera = field(default_factory=lambda: Camera.from_fov(128, 96, 90))
    vehicle: Vehicle = field(default_factory=Vehicle)
    grey: bool = False
    own_world: OwnWorld | None = None
    site: int | None = None  # fixes Gazebo's materials
    follow_m: float | None = None  # follow another drone this far behind, with no goal of its own
    use_depth: bool = False  # the vehicle carries a depth camera, with its errors
    drift: float = 0.0  # the estimator's added error, as a share of the way flown

    def streams(self) -> Streams:
        return Streams(*map(np.random.default_rng, np.random.SeedSequence([self.seed, _FLIGHT_STREAM]).spawn(6)))

    def scene(self) -> Scene:
        scene, own = build_scene(self.world, self.streams().layout), self.own_world
        return (
            replace(scene, start_m=np.array(own.start_m), goal_m=np.array([*own.goal_m, own.start_m[2]]))
            if own
            else scene
        )


def load_world(
    name: str, length_m: float | None = None, start: str = "", goal: str = ""
) -> tuple[World, OwnWorld | None]:
    """A synfly world; or an SDF file with its `start` (x,y,z) and `goal` (x,y), which stands in an empty one."""
    path = Path(name).expanduser()
    if path.suffix.lower() not in _SDF_SUFFIXES:
        if start or goal:
            raise InputError("a start and a goal are for SDF worlds: a synfly world has its own course")
        return World.load(name, length_m), None
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if length_m:
        raise InputError("an SDF world's course is set by its start and goal, not by a length")
    (x, y, z), (goal_x, goal_y) = (
        numbers("an SDF world's start", start, "X,Y,Z"),
        numbers("an SDF world's goal", goal, "X,Y"),
    )
    course_m = math.dist((x, y), (goal_x, goal_y))
    empty = validated(
        World, {"name": path.stem, "course_m": course_m, "size_m": (course_m + 2, 2)}, "from start to goal"
    )
    return empty, OwnWorld(path, (x, y, z), (goal_x, goal_y))
