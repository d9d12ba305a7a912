"""The three kinds of file that hold messages. Each is read front to back, so a file cut short gives what it has.

rosbags' readers need the index that a recorder writes last, which a power loss takes.
"""

import bz2
import io
import sqlite3
import struct
from collections.abc import Container, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Protocol

import lz4.frame
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

from synfly_core import InputError

Raw = tuple[str, str, int, bytes]  # topic, type, nanoseconds when it was recorded, serialised message
_ROS1_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"
_MAX_RECORD_BYTES = 1 << 30


class Storage(Protocol):
    path: Path

    def index(self) -> dict[str, str] | None:
        """The type of each topic that has messages, if the file can say without being read through."""

    def read(self, topics: Container[str] | None) -> Iterator[Raw]:
        """Messages in the order written. Damage raises when it is reached."""


class Mcap:
    def __init__(self, path: Path) -> None:
        self.path = path

    def index(self) -> dict[str, str] | None:
        try:
            with self.path.open("rb") as file:
                summary = SeekingReader(file).get_summary()
        except (McapError, OSError, OverflowError, ValueError, struct.error):
            return None
        if not (summary and summary.statistics and summary.channels):
            return None
        counts = summary.statistics.channel_message_counts
        return {c.topic: self._type(c, summary.schemas) for c in summary.channels.values() if counts.get(c.id)}

    def read(self, topics: Container[str] | None) -> Iterator[Raw]:
        schemas, channels = dict[int, Schema](), dict[int, tuple[str, str]]()
        with self.path.open("rb") as file:
            for record in StreamReader(file, record_size_limit=_MAX_RECORD_BYTES).records:
                if isinstance(record, Message):
                    topic, kind = channels[record.channel_id]
                    if topics is None or topic in topics:
                        yield topic, kind, record.log_time, record.data
                elif isinstance(record, Schema):
                    schemas[record.id] = record
                elif isinstance(record, Channel):
                    channels[record.id] = record.topic, self._type(record, schemas)

    @staticmethod
    def _type(channel: Channel, schemas: dict[int, Schema]) -> str:
        name = schemas[channel.schema_id].name if channel.schema_id in schemas else "no schema"
        return name if channel.message_encoding == "cdr" else f"{name} in {channel.message_encoding}"


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.path = path

    def index(self) -> dict[str, str] | None:
        try:
            with self._open() as base:
                return dict(base.execute("SELECT name, type FROM topics WHERE id IN (SELECT topic_id FROM messages)"))
        except sqlite3.Error:
            return None

    def read(self, topics: Container[str] | None) -> Iterator[Raw]:
        with self._open() as base:
            listed = base.execute("SELECT id, name, type FROM topics")
            wanted = {int(number): (name, kind) for number, name, kind in listed if topics is None or name in topics}
            query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({','.join(map(str, wanted))})"
            for number, time_ns, content in base.execute(query + " ORDER BY id"):
                yield *wanted[number], time_ns, content

    def _open(self) -> "closing[sqlite3.Connection]":
        # A recorder that lost power may have left its last messages in a write-ahead log.
        access = "mode=ro" if Path(f"{self.path}-wal").exists() else "immutable=1"
        base = sqlite3.connect(f"{self.path.resolve().as_uri()}?{access}", uri=True)
        base.execute("PRAGMA writable_schema = ON")  # writes nothing here, but opens a file shorter than it should be
        return closing(base)


class Ros1:
    def __init__(self, path: Path) -> None:
        self.path = path

    def index(self) -> dict[str, str] | None:
        try:
            with self._open() as file:
                header, _ = next(_records(file))
                (start,), (count,) = (
                    struct.unpack("<Q", header[b"index_pos"]),
                    struct.unpack("<I", header[b"conn_count"]),
                )
                file.seek(start)
                found = (
                    [_connection(*record) for record in _records(file) if record[0][b"op"] == _CONNECTION]
                    if start
                    else []
                )
        except (EOFError, KeyError, OSError, StopIteration, ValueError, struct.error):
            return None
        return dict(found) if found and len(found) == count else None

    def read(self, topics: Container[str] | None) -> Iterator[Raw]:
        connections = {}
        with self._open() as file:
            for header, content in _unchunked(file):
                if header[b"op"] == _CONNECTION:
                    connections[header[b"conn"]] = _connection(header, content)
                elif header[b"op"] == _MESSAGE:
                    (topic, kind), (seconds, nanoseconds) = (
                        connections[header[b"conn"]],
                        struct.unpack("<II", header[b"time"]),
                    )
                    if topics is None or topic in topics:
                        yield topic, kind, seconds * 10**9 + nanoseconds, content

    def _open(self) -> IO[bytes]:
        file = self.path.open("rb")
        if file.read(len(_ROS1_MAGIC)) != _ROS1_MAGIC:
            file.close()
            raise InputError("it does not begin as a ROS 1 bag does")
        return file


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """ROS 1 puts a length before every record's header, its data, and each field of a header."""
    while prefix := file.read(4):
        (length,) = struct.unpack("<I", prefix)
        if length > _MAX_RECORD_BYTES or len(block := file.read(length)) < length:
            raise EOFError("it ends in the middle of a record")
        yield block


def _fields(header: bytes) -> dict[bytes, bytes]:
    return dict(field.partition(b"=")[::2] for field in _blocks(io.BytesIO(header)))


def _records(file: IO[bytes]) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    blocks = _blocks(file)
    return ((_fields(header), content) for header, content in zip(blocks, blocks, strict=True))


def _unchunked(file: IO[bytes]) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    """A chunk that was never closed has a length of 0, and its records follow it."""
    for header, content in _records(file):
        if header[b"op"] != _CHUNK:
            yield header, content
        elif content:
            unpack = {b"none": bytes, b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}[header[b"compression"]]
            yield from _records(io.BytesIO(unpack(content)))


def _connection(header: dict[bytes, bytes], content: bytes) -> tuple[str, str]:
    return header[b"topic"].decode(), _fields(content)[b"type"].decode().replace("/", "/msg/")
