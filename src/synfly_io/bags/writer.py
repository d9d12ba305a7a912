"""Writes rosbag2 with MCAP storage."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Any

import numpy as np
from rosbags.interfaces import Connection, Nodetype
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from synfly_io.message_builder import MessageBuilder

CONTENTS = ("metadata.yaml", "*.mcap")
_STORE = get_typestore(Stores.ROS2_HUMBLE)


def builder_for(store: Typestore) -> MessageBuilder:
    """rosbags' types want every field. This fills in those left out, as rclpy's do."""

    def maker(description: Any) -> Callable[[], Any]:
        node, detail = description
        if node == Nodetype.BASE:
            return str if detail[0] == "string" else int
        if node == Nodetype.NAME:
            return constructor(detail)
        (inner, kind), length = detail
        numeric = inner == Nodetype.BASE and kind[0] != "string"
        return (lambda: np.zeros(length * (node == Nodetype.ARRAY), kind[0])) if numeric else list

    @cache
    def constructor(name: str) -> Callable[..., Any]:
        kind, makers = store.types[name], {field: maker(description) for field, description in store.fielddefs[name][1]}
        return lambda **given: kind(
            **{field: given[field] if field in given else make() for field, make in makers.items()}
        )

    return MessageBuilder(constructor, lambda content, code: np.frombuffer(content, code))


bag_messages = builder_for(_STORE)


class BagWriter:
    """`folder` must be empty."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._connections = folder, dict[str, Connection]()
        self._writer = Writer(folder / "flight", version=8, storage_plugin=StoragePlugin.MCAP)

    def __enter__(self) -> "BagWriter":
        self._writer.open()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._writer.close()
        for file in list((self._folder / "flight").iterdir()):
            file.rename(self._folder / file.name)
        (self._folder / "flight").rmdir()

    def write(self, topic: str, time_s: float, message: Any) -> None:
        self.write_raw(topic, message.__msgtype__, time_s, _STORE.serialize_cdr(message, message.__msgtype__))

    def write_raw(self, topic: str, kind: str, time_s: float, content: bytes | memoryview) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=_STORE)
        self._writer.write(self._connections[topic], round(time_s * 1e9), content)
