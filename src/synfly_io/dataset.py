"""A data set: a folder of Parquet shards and a manifest, the same for every task. It is read a shard at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from synfly_core import Array, Camera, InputError
from synfly_core.yaml_file import Settings, validated

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
CONTENTS = (MANIFEST, "shard-*.parquet")
SHARD_PIXELS = 1024 * 64 * 48  # bounds the memory that a reader needs


@dataclass(frozen=True)
class Frame:
    """One picture and its truth. `Dataset.read` returns many as one, stacked along a first axis."""

    image: Array
    depth_m: Array
    classes: Array
    level_from_camera: Array
    scene: Any  # frames of one scene stay on one side of a split


class Shard(Settings):
    file: str = Field(pattern=r"^shard-\d+\.parquet$")
    frames: int = Field(ge=1)


class Manifest(Settings):
    format_version: int = FORMAT_VERSION
    camera: Camera
    calibrated: bool = True  # if not, the camera is a guess
    has_depth: bool = True  # if not, no pixel has a reading
    classes: list[str] = []
    camera_height_m: tuple[float, float] | None = None  # lowest and highest, above the ground
    recipe: dict[str, Any]
    shards: list[Shard] = Field(min_length=1)


def write_shard(folder: Path, index: int, frames: Iterable[Frame]) -> Shard:
    import pyarrow as pa  # here and in `read`, so that the flight nodes never load it
    import pyarrow.parquet as pq

    rows = [
        {
            "image": frame.image.tobytes(),
            "depth_mm": np.rint(1000 * frame.depth_m).astype("<u2").tobytes(),
            "classes": frame.classes.tobytes(),
            "level_from_camera": frame.level_from_camera.astype("<f4").tobytes(),
            "scene": frame.scene,
        }
        for frame in frames
    ]
    fields = [
        (name, pa.binary(len(value)) if isinstance(value, bytes) else pa.int64()) for name, value in rows[0].items()
    ]
    shard = Shard(file=f"shard-{index:05d}.parquet", frames=len(rows))
    table = pa.Table.from_pylist(rows, pa.schema(fields))
    pq.write_table(table, folder / shard.file, compression="lz4", use_dictionary=False, write_page_checksum=True)
    return shard


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


class Dataset:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            content = json.loads((folder / MANIFEST).read_bytes())
            newer = content["format_version"] > FORMAT_VERSION
        except OSError as error:
            raise InputError(f"{folder}: not a data set: cannot read {MANIFEST} ({error.strerror})") from error
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder / MANIFEST}: damaged ({error})") from error
        if newer:
            raise InputError(f"{folder}: data set format {content['format_version']} needs a newer synfly")
        self.manifest = validated(Manifest, content, folder / MANIFEST)

    def __len__(self) -> int:
        return sum(shard.frames for shard in self.manifest.shards)

    def with_depth(self) -> "Dataset":
        if not self.manifest.has_depth:
            raise InputError(f"{self.folder} has no depth, and collision labels come from depth")
        return self

    def read(self, shard: Shard) -> Frame:
        import pyarrow.parquet as pq

        height, width = self.manifest.camera.height, self.manifest.camera.width

        def column(name: str, dtype: str, *shape: int) -> Array:
            values = table[name].combine_chunks()
            return np.frombuffer(values.buffers()[1], dtype, shard.frames * np.prod(shape, dtype=int)).reshape(
                -1, *shape
            )

        try:
            table = pq.ParquetFile(self.folder / shard.file, page_checksum_verification=True).read(use_threads=False)
            return Frame(
                image=column("image", "u1", height, width, 3),
                depth_m=column("depth_mm", "<u2", height, width) * np.float32(0.001),
                classes=column("classes", "u1", height, width),
                level_from_camera=column("level_from_camera", "<f4", 3, 3),
                scene=column("scene", "<i8"),
            )
        except (OSError, KeyError, ValueError) as error:
            raise InputError(f"{self.folder / shard.file}: missing or damaged ({error})") from error

    def __iter__(self) -> Iterator[Frame]:
        for shard in self.manifest.shards:
            yield from unstack(self.read(shard))


def unstack(frames: Frame) -> Iterator[Frame]:
    return map(Frame, *vars(frames).values())
