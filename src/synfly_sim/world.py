"""A world file: the rules from which each seed lays out a scene. docs/simulator.md describes the keys."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from synfly_core.resources import find_file
from synfly_core.yaml_file import Settings, read_yaml, validated

MAX_SIDE_M = 5000.0
MAX_SOLIDS = 100_000


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"a range is [lowest, highest], not {list(span)}")
    return span


_Number = Annotated[float, Field(ge=-MAX_SIDE_M, le=MAX_SIDE_M)]
_Length = Annotated[float, Field(ge=0.001, le=MAX_SIDE_M)]
# One number, or [lowest, highest] to draw from.
Span = Annotated[tuple[_Number, _Number], BeforeValidator(_as_pair), AfterValidator(_ordered)]
Size = Annotated[tuple[_Length, _Length], BeforeValidator(_as_pair), AfterValidator(_ordered)]
Area = tuple[Span, Span]  # x and y


class Part(Settings):
    """One solid of an object. Its length lies along the object's x."""

    class_name: str = Field(alias="class")
    shape: Literal["box", "cylinder", "sphere"]
    width_m: Size  # the diameter of a cylinder or a sphere
    length_m: Size | None = None
    height_m: Size | None = None
    base_m: Span = (0.0, 0.0)
    offset_m: tuple[Span, Span] = ((0.0, 0.0), (0.0, 0.0))
    lean_deg: Span = (0.0, 0.0)
    count: int = Field(default=1, ge=1, le=100)
    repeat_m: tuple[Span, Span, Span] | None = None  # the copies stand in a row, this far apart in x, y and z

    @model_validator(mode="after")
    def _sizes_fit_the_shape(self) -> "Part":
        if (self.height_m is None) != (self.shape == "sphere"):
            raise ValueError("a box or a cylinder needs height_m, and a sphere takes only width_m")
        if self.length_m and self.shape != "box":
            raise ValueError("only a box takes length_m")
        return self


class Thing(Part):
    """An object, and where its copies stand."""

    one_per_m2: Size | None = None
    lattice_m: Size | None = None
    along_edge_m: Size | None = None
    at_m: list[Area] | None = None
    within_m: Area | None = None  # the part of the world that the first three rules fill
    yaw_deg: Span = (0.0, 360.0)
    chance: float = Field(default=1.0, gt=0, le=1)  # that a scene holds this object at all
    velocity_mps: tuple[Span, Span] = ((0.0, 0.0), (0.0, 0.0))  # along the world's x and y, from time 0
    parts: list[Part] = Field(default=[], max_length=50)

    @model_validator(mode="after")
    def _placed_one_way(self) -> "Thing":
        if sum(rule is not None for rule in (self.one_per_m2, self.lattice_m, self.along_edge_m, self.at_m)) != 1:
            raise ValueError("give exactly one of one_per_m2, lattice_m, along_edge_m and at_m")
        if self.within_m and self.at_m is not None:
            raise ValueError("within_m does not apply to at_m")
        return self

    def most_solids(self, length_m: float, width_m: float) -> float:
        copies: float = len(self.at_m or ())
        if self.within_m:
            length_m, width_m = (high - low for low, high in self.within_m)
        if self.one_per_m2:
            copies = length_m * width_m / self.one_per_m2[0]
        elif self.lattice_m:
            copies = (length_m / self.lattice_m[0] + 1) * (width_m / self.lattice_m[0] + 1)
        elif self.along_edge_m:
            copies = 2 * (length_m + width_m) / self.along_edge_m[0]
        return copies * sum(part.count for part in (self, *self.parts))


class World(Settings):
    """The course runs along x from the origin, through the middle of an area of `size_m`."""

    name: str
    size_m: tuple[_Length, _Length] = (60.0, 30.0)
    course_m: float = Field(default=40.0, ge=2)
    flying_height_m: float = Field(default=1.5, ge=0.3, le=100)
    room_height_m: Size | None = None  # walls and a ceiling
    view_yaw_deg: Span = (-180.0, 180.0)  # which ways `synfly render` looks
    view_within_m: Area | None = None  # and where it stands
    view_clearance_m: Size | None = None  # how near to something a clip ends
    view_meets: bool = False  # whether clips are on a course to meet something that moves
    bare_share: float = Field(default=0.4, ge=0, le=1)  # of its clips have materials without texture
    ground_class: str = "ground"
    objects: list[Thing] = Field(default=[], max_length=500)

    @model_validator(mode="after")
    def _can_be_built(self) -> "World":
        if self.course_m + 2 > self.size_m[0]:
            raise ValueError(f"a course of {self.course_m:g} m needs size_m at least 2 m longer")
        if self.room_height_m and self.room_height_m[0] < self.flying_height_m + 0.5:
            raise ValueError("room_height_m must be at least 0.5 m above flying_height_m")
        if sum(thing.most_solids(*self.size_m) for thing in self.objects) > MAX_SOLIDS:
            raise ValueError(f"a world may hold at most {MAX_SOLIDS:,} solids")
        if self.ground_class in ("sky", "wall", "ceiling"):
            raise ValueError(f"the ground cannot be of class '{self.ground_class}'")
        if len(self.classes) > 255:
            raise ValueError("a world may have at most 255 classes")
        return self

    @classmethod
    def load(cls, name_or_path: str | Path, course_m: float | None = None) -> "World":
        """Read a shipped world or a user's file. Another `course_m` stretches the area with it."""
        path = find_file(name_or_path, "worlds", ".yaml")
        content = {"name": path.stem} | read_yaml(path)
        world = validated(cls, content, path)
        if course_m is None:
            return world
        size_m = (world.size_m[0] + course_m - world.course_m, world.size_m[1])
        return validated(cls, content | {"course_m": course_m, "size_m": size_m}, f"{path} at {course_m:g} m")

    @property
    def classes(self) -> list[str]:
        """Class names by id. The sky is 0 and the ground is 1."""
        room = ["wall", "ceiling"] if self.room_height_m else []
        parts = [part.class_name for thing in self.objects for part in (thing, *thing.parts)]
        return list(dict.fromkeys(["sky", self.ground_class, *room, *parts]))
