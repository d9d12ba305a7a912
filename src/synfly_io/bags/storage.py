"""The three kinds of file that hold messages.

A whole file is read in order of time, by its index. A power loss takes that index, since a recorder writes it last,
and then the file is read front to back for as long as it lasts.
"""

import bz2
import io
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Protocol

import lz4.frame
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags import rosbag1

from synfly_core import InputError

Raw = tuple[str, str, int, bytes]  # topic, type, nanoseconds when it was recorded, serialised message
_ROS1_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"
_MAX_RECORD_BYTES = 1 << 30


class Storage(Protocol):
    path: Path

    def index(self) -> dict[str, str] | None:
        """The type of each topic that has messages, or None for a file without a sound index."""

    def by_time(self, topics: Collection[str]) -> Iterator[Raw]:
        """For a file that has an index. Here and in `as_written`, damage raises when it is reached."""

    def as_written(self) -> Iterator[Raw]: ...


class Mcap:
    def __init__(self, path: Path) -> None:
        self.path = path

    def index(self) -> dict[str, str] | None:
        try:
            with self.path.open("rb") as file:
                summary = SeekingReader(file, record_size_limit=_MAX_RECORD_BYTES).get_summary()
        except (McapError, MemoryError, OSError, OverflowError, ValueError, struct.error):
            return None
        if not (summary and summary.statistics and summary.chunk_indexes):
            return None
        counts = summary.statistics.channel_message_counts
        return {c.topic: self._type(c, summary.schemas) for c in summary.channels.values() if counts.get(c.id)}

    def by_time(self, topics: Collection[str]) -> Iterator[Raw]:
        with self.path.open("rb") as file:
            for schema, channel, message in SeekingReader(file, record_size_limit=_MAX_RECORD_BYTES).iter_messages(
                topics
            ):
                yield channel.topic, schema.name if schema else "", message.log_time, message.data

    def as_written(self) -> Iterator[Raw]:
        schemas, channels = dict[int, Schema](), dict[int, tuple[str, str]]()
        with self.path.open("rb") as file:
            for record in StreamReader(file, record_size_limit=_MAX_RECORD_BYTES).records:
                if isinstance(record, Message):
                    yield *channels[record.channel_id], record.log_time, record.data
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
                base.execute("PRAGMA writable_schema = OFF")
                return dict(base.execute("SELECT name, type FROM topics WHERE id IN (SELECT topic_id FROM messages)"))
        except sqlite3.Error:
            return None

    def by_time(self, topics: Collection[str]) -> Iterator[Raw]:
        return self._rows(topics, "timestamp, id")

    def as_written(self) -> Iterator[Raw]:
        return self._rows(None, "id")

    def _rows(self, topics: Collection[str] | None, order: str) -> Iterator[Raw]:
        with self._open() as base:
            listed = base.execute("SELECT id, name, type FROM topics")
            wanted = {int(number): (name, kind) for number, name, kind in listed if topics is None or name in topics}
            query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({','.join(map(str, wanted))})"
            for number, time_ns, content in base.execute(f"{query} ORDER BY {order}"):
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
            with rosbag1.Reader(self.path) as reader:
                return {link.topic: link.msgtype for link in reader.connections if link.msgcount}
        except Exception:  # whatever is wrong with the index, the file is read without it
            return None

    def by_time(self, topics: Collection[str]) -> Iterator[Raw]:
        with rosbag1.Reader(self.path) as reader:
            links = [link for link in reader.connections if link.topic in topics]
            for link, time_ns, content in reader.messages(links) if links else ():
                yield link.topic, link.msgtype, time_ns, content

    def as_written(self) -> Iterator[Raw]:
        connections = {}
        with self.path.open("rb") as file:
            if file.read(len(_ROS1_MAGIC)) != _ROS1_MAGIC:
                raise InputError("it does not begin as a ROS 1 bag does")
            for header, content in _unchunked(file):
                if header[b"op"] == _CONNECTION:
                    connections[header[b"conn"]] = (
                        header[b"topic"].decode(),
                        _fields(content)[b"type"].decode().replace("/", "/msg/"),
                    )
                elif header[b"op"] == _MESSAGE:
                    seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                    yield *connections[header[b"conn"]], seconds * 10**9 + nanoseconds, content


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
