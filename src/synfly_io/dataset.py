"""A data set: a folder of Parquet shards and a manifest, the same for every task. It is read a shard at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from synfly_core import Array, Camera, InputError
from synfly_core.json_file import read_json
from synfly_core.observation import Observation
from synfly_core.yaml_file import Settings, validated
from synfly_io.pictures import decoded, encoded

FORMAT_VERSION = 2  # format 1 is the same without times and poses
MANIFEST = "manifest.json"
CONTENTS = (MANIFEST, "shard-*.parquet")
SHARD_PIXELS = 1024 * 64 * 48  # bounds the memory that a reader needs
IGNORED = 255  # the class of a pixel that has no label
BACKGROUND = "background"  # class 0 of a data set with boxes
# An object is a row: its box (left, top, right, bottom, at the edges of pixels), its class, and the azimuth,
# elevation and roll that it is seen at, in degrees or NaN.
BOX, CLASS, POSE, OBJECT_FIELDS = slice(0, 4), 4, slice(5, 8), 8
NO_POSE = np.full((4, 4), np.nan)


def as_objects(rows: ArrayLike = ()) -> Array:
    return np.asarray(rows, np.float32).reshape(-1, OBJECT_FIELDS)


@dataclass(frozen=True)
class Frame:
    """One picture and its truth. `Dataset.read` returns many as one, stacked along a first axis."""

    image: Array
    depth_m: Array
    classes: Array
    level_from_camera: Array
    scene: Any  # frames of one scene stay on one side of a split
    objects: Any = field(default_factory=as_objects)
    time_s: Any = math.nan
    world_from_camera: Array = field(default_factory=lambda: NO_POSE)  # 4x4
    clip: Any = 0  # consecutive frames with one number were taken in a row, and their poses share a world

    def observation(self, camera: Camera) -> Observation:
        """What a vehicle would know of the frame, which leaves out its truth."""
        if math.isnan(self.time_s):
            return Observation.still(self.image, camera)
        return Observation(float(self.time_s), self.image, camera, self.world_from_camera, epoch=int(self.clip))


class Shard(Settings):
    file: str = Field(pattern=r"^shard-\d+\.parquet$")
    frames: int = Field(ge=1)


class Manifest(Settings):
    format_version: int = FORMAT_VERSION
    camera: Camera
    calibrated: bool = True  # if not, the camera is a guess
    has_depth: bool = True  # if not, no pixel has a reading
    has_masks: bool = True  # whether each pixel has one of `classes`
    has_boxes: bool = False
    has_poses: bool = False  # whether the frames are clips, with times and poses
    classes: list[str] = []
    camera_height_m: tuple[float, float] | None = None  # lowest and highest, above the ground
    recipe: dict[str, Any]
    shards: list[Shard] = Field(min_length=1)


def frames_per_shard(camera: Camera) -> int:
    return max(SHARD_PIXELS // (camera.width * camera.height), 1)


def write_shard(folder: Path, index: int, frames: Iterable[Frame], jpeg_qualities: Sequence[int] = ()) -> Shard:
    """Images are stored exactly, unless each is given a JPEG quality. A column that would be blank is left out."""
    import pyarrow as pa  # here and in `read`, so that the flight nodes never load it
    import pyarrow.parquet as pq

    def fixed(content_of: Callable[[Frame], Array]) -> Any:
        values = [content_of(frame).tobytes() for frame in rows]
        return pa.array(values, pa.binary(len(values[0])))

    rows = list(frames)
    columns = {
        "level_from_camera": fixed(lambda frame: frame.level_from_camera.astype("<f4")),
        "scene": pa.array([frame.scene for frame in rows], pa.int64()),
    }
    if len(jpeg_qualities):
        pairs = zip(rows, jpeg_qualities, strict=True)
        columns["jpeg"] = pa.array([encoded(frame.image, ".jpg", quality) for frame, quality in pairs])
    else:
        columns["image"] = fixed(lambda frame: frame.image)
    if any(frame.depth_m.any() for frame in rows):
        columns["depth_mm"] = fixed(lambda frame: np.rint(1000 * frame.depth_m).astype("<u2"))
    if any(frame.classes.any() for frame in rows):
        columns["classes"] = fixed(lambda frame: frame.classes)
    if any(len(frame.objects) for frame in rows):
        columns["objects"] = pa.array([frame.objects.ravel() for frame in rows], pa.list_(pa.float32()))
    if any(math.isfinite(frame.time_s) for frame in rows):
        columns["time_s"] = pa.array([frame.time_s for frame in rows], pa.float64())
        columns["world_from_camera"] = fixed(lambda frame: frame.world_from_camera.astype("<f8"))
        columns["clip"] = pa.array([frame.clip for frame in rows], pa.int64())
    shard = Shard(file=f"shard-{index:05d}.parquet", frames=len(rows))
    options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
    pq.write_table(pa.table(columns), folder / shard.file, **options)
    return shard


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


class Dataset:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            content = read_json(folder / MANIFEST)
            newer = content["format_version"] > FORMAT_VERSION
        except OSError as error:
            raise InputError(f"{folder}: not a data set: cannot read {MANIFEST} ({error.strerror})") from error
        except (KeyError, TypeError) as error:
            raise InputError(f"{folder / MANIFEST}: damaged: it has no format_version") from error
        if newer:
            raise InputError(f"{folder}: data set format {content['format_version']} needs a newer synfly")
        self.manifest = validated(Manifest, content, folder / MANIFEST)

    def __len__(self) -> int:
        return sum(shard.frames for shard in self.manifest.shards)

    def with_depth(self) -> "Dataset":
        if not self.manifest.has_depth:
            raise InputError(f"{self.folder} has no depth, and collision labels come from depth")
        return self

    def with_masks(self) -> "Dataset":
        if not (self.manifest.has_masks and self.manifest.classes):
            raise InputError(f"{self.folder} has no class masks")
        return self

    def with_boxes(self) -> "Dataset":
        if not self.manifest.has_boxes:
            raise InputError(f"{self.folder} has no boxes: composite some, or import a COCO file or drone masks")
        return self

    def with_poses(self) -> "Dataset":
        if not self.manifest.has_poses:
            raise InputError(
                f"{self.folder} has no poses, and range comes from motion: "
                "render it with --clips, or import a recording that has them"
            )
        return self

    @property
    def summary(self) -> dict[str, Any]:
        """What a model's card says of the data that it was trained on."""
        return self.manifest.recipe | {"frames": len(self)}

    def sample(self, count: int) -> list[Frame]:
        """At most `count` frames, spread evenly through the data set."""
        wanted, found, first = np.unique(np.linspace(0, len(self) - 1, count).round().astype(int)), [], 0
        for shard in self.manifest.shards:
            if len(rows := wanted[(first <= wanted) & (wanted < first + shard.frames)] - first):
                frames = list(unstack(self.read(shard)))
                found += [deepcopy(frames[row]) for row in rows]  # a view would keep its whole shard in memory
            first += shard.frames
        return found

    def read(self, shard: Shard) -> Frame:
        import pyarrow.parquet as pq

        height, width = self.manifest.camera.height, self.manifest.camera.width

        def column(name: str, dtype: str, *shape: int) -> Array:
            values = table[name].combine_chunks()
            return np.frombuffer(values.buffers()[1], dtype, shard.frames * np.prod(shape, dtype=int)).reshape(
                -1, *shape
            )

        def blank(dtype: str) -> Array:
            return np.broadcast_to(np.zeros((height, width), dtype), (shard.frames, height, width))

        try:
            table = pq.ParquetFile(self.folder / shard.file, page_checksum_verification=True).read(use_threads=False)
            stored = table.column_names
            objects = table["objects"].to_pylist() if "objects" in stored else [()] * shard.frames
            timed = "time_s" in stored
            return Frame(
                image=np.stack([decoded(content) for content in table["jpeg"].to_pylist()])
                if "jpeg" in stored
                else column("image", "u1", height, width, 3),
                depth_m=column("depth_mm", "<u2", height, width) * np.float32(0.001)
                if "depth_mm" in stored
                else blank("f4"),
                classes=column("classes", "u1", height, width) if "classes" in stored else blank("u1"),
                level_from_camera=column("level_from_camera", "<f4", 3, 3),
                scene=column("scene", "<i8"),
                objects=[as_objects(rows) for rows in objects],
                time_s=column("time_s", "<f8") if timed else np.full(shard.frames, np.nan),
                world_from_camera=column("world_from_camera", "<f8", 4, 4)
                if timed
                else np.broadcast_to(NO_POSE, (shard.frames, 4, 4)),
                clip=column("clip", "<i8") if timed else np.zeros(shard.frames, np.int64),
            )
        except (OSError, KeyError, ValueError) as error:
            raise InputError(f"{self.folder / shard.file}: missing or damaged ({error})") from error

    def __iter__(self) -> Iterator[Frame]:
        for shard in self.manifest.shards:
            yield from unstack(self.read(shard))


def clips_of(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    return (list(clip) for _, clip in groupby(frames, lambda frame: frame.clip))


def unstack(frames: Frame) -> Iterator[Frame]:
    return map(Frame, *vars(frames).values())
