"""Bags in every container, as recorders leave them."""

import shutil

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

ROS2, ROS1 = get_typestore(Stores.ROS2_HUMBLE), get_typestore(Stores.ROS1_NOETIC)


def entries_of(folder):
    """Topic, nanoseconds and message, by rosbags' own reader."""
    with rosbag2.Reader(folder) as reader:
        return [
            (link.topic, time_ns, ROS2.deserialize_cdr(raw, link.msgtype)) for link, time_ns, raw in reader.messages()
        ]


def write_ros2(path, entries, storage="MCAP", compression=None):
    """A message may also be its type and raw bytes."""
    writer, links = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage]), {}
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for topic, time_ns, message in entries:
            kind, raw = message if isinstance(message, tuple) else (message.__msgtype__, None)
            if topic not in links:
                links[topic] = writer.add_connection(topic, kind, typestore=ROS2)
            writer.write(links[topic], time_ns, ROS2.serialize_cdr(message, kind) if raw is None else raw)
    return path


def write_ros1(path, entries, compression=None):
    writer, links = rosbag1.Writer(path), {}
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        for topic, time_ns, message in entries:
            kind = message.__msgtype__
            if topic not in links:
                links[topic] = writer.add_connection(topic, kind, typestore=ROS1)
            writer.write(links[topic], time_ns, ROS2.cdr_to_ros1(ROS2.serialize_cdr(message, kind), kind))
    return path


def write_split(path, entries, parts=11):
    path.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(entries)), parts)):
        part = write_ros2(path / "part", [entries[row] for row in rows], "SQLITE3")
        (part / "part.db3").rename(path / f"flight_{number}.db3")
        shutil.rmtree(part)
    return path


def cut_short(file, share=0.6):
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
