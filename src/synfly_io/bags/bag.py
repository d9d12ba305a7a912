"""A bag: one file, or a folder of them. Its metadata file is not needed."""

import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import zstandard
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from synfly_core import InputError
from synfly_io.bags.storage import Mcap, Raw, Ros1, Sqlite, Storage
from synfly_io.pictures import natural_key

_SUFFIX = re.compile(r"\.(mcap|db3|bag)(\.zstd|\.active)?$", re.IGNORECASE)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_TF = "tf2_msgs/msg/TFMessage"


class Entry(NamedTuple):
    topic: str
    recorded_s: float
    message: Any


def _files(path: Path) -> list[Path]:
    found = [
        file for file in (path.iterdir() if path.is_dir() else [path]) if _SUFFIX.search(file.name) and file.is_file()
    ]
    found = [
        file
        for file in found
        if not file.name.startswith("._") and not (file.suffix == ".zstd" and file.with_suffix("") in found)
    ]
    return sorted(found, key=natural_key)


def is_bag(path: Path) -> bool:
    return bool(_files(path)) or (path / "metadata.yaml").is_file()


class Bag:
    """`skipped` counts the last pass's unreadable messages, and `damage` names the files that ended early."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        self.path, self.skipped, self.damage = path, 0, dict[str, str]()
        self._scratch = tempfile.TemporaryDirectory(prefix="synfly-")
        self._parts = [self._storage(file) for file in _files(path)]
        if not self._parts:
            raise InputError(f"{path}: not a bag: no .mcap, .db3 or .bag file")
        if len({re.sub(r"_\d+$", "", _SUFFIX.sub("", file.name)) for file in _files(path)}) > 1:
            raise InputError(f"{path} holds several bags: name one of {', '.join(file.name for file in _files(path))}")
        self._ros1 = isinstance(self._parts[0], Ros1)
        self._types = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_HUMBLE)
        if _TF not in self._types.types:
            self._types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", _TF))
        self.types: dict[str, str] = {}
        self._indexed = []
        for part in self._parts:
            index = part.index()
            self._indexed.append(index is not None)
            self.types |= (
                {topic: kind for topic, kind, _, _ in self._until_damage(part, part.as_written())}
                if index is None
                else index
            )
        if not self.types:
            cause = "; ".join(f"{name}: {why}" for name, why in self.damage.items())
            raise InputError(f"{path}: the bag is empty" + (f", or damaged from its start ({cause})" if cause else ""))

    def read(self, topics: Collection[str]) -> Iterator[Entry]:
        """`topics` may shrink while this runs."""
        self.skipped = 0
        deserialise = self._types.deserialize_ros1 if self._ros1 else self._types.deserialize_cdr
        for part, indexed in zip(self._parts, self._indexed, strict=True):
            for topic, kind, time_ns, content in self._until_damage(
                part, part.by_time(set(topics)) if indexed else part.as_written()
            ):
                if topic not in topics:
                    continue
                try:
                    packed = not self._ros1 and content[:4] == _ZSTD_MAGIC
                    message = deserialise(
                        zstandard.ZstdDecompressor().decompressobj().decompress(content) if packed else content, kind
                    )
                except Exception:  # a generated deserialiser can fail in any way on bad bytes
                    self.skipped += 1
                else:
                    yield Entry(topic, time_ns * 1e-9, message)

    def damage_notes(self) -> list[str]:
        return [
            f"{name} is cut short or damaged ({why}). What came before was used." for name, why in self.damage.items()
        ]

    def _until_damage(self, part: Storage, messages: Iterator[Raw]) -> Iterator[Raw]:
        try:
            yield from messages
        except PermissionError:
            raise
        except Exception as error:  # each layer, from SQLite to LZ4, has errors of its own for a file cut short
            self.damage[part.path.name] = str(error)[:120] or "it ends early"

    def _storage(self, file: Path) -> Storage:
        if file.suffix.lower() == ".zstd":
            packed, file = file, Path(self._scratch.name) / file.stem
            with zstandard.open(packed, "rb") as source, file.open("wb") as target, suppress(zstandard.ZstdError):
                shutil.copyfileobj(source, target)
        kinds: dict[str, Any] = {".mcap": Mcap, ".db3": Sqlite}
        storage: Storage = kinds.get(file.suffix.lower(), Ros1)(file)
        return storage
