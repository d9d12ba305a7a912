"""Carries messages between Gazebo's Python bindings and synfly. It is run as a script, by Gazebo's own Python.

The bindings need the C++ runtime and the protobuf that they were built with, which synfly's environment may not
have. So this imports nothing of synfly's. A record is a line of JSON, and then an image's bytes if it has any.
"""

import json
import os
import pkgutil
import sys
import threading
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

_REQUEST_MS = 2000


def _binding(name: str) -> str:
    """Up to Gazebo 9, the modules' names end in their version."""
    found = [module.name for module in pkgutil.iter_modules(import_module("gz").__path__)]
    return "gz." + max((module for module in found if module.rstrip("0123456789") == name), default=name)


def _type(module: str, name: str) -> Any:
    return getattr(import_module(f"{_binding('msgs')}.{module}_pb2"), name)


def _xyz(vector: Any) -> list[float]:
    return [vector.x, vector.y, vector.z]


def _fields(kind: str, message: Any) -> dict[str, Any]:
    stamp = message.sim if kind == "Clock" else message.header.stamp
    fields: dict[str, Any] = {"time_s": stamp.sec + stamp.nsec * 1e-9}
    if kind == "Odometry":
        turn = message.pose.orientation
        fields.update(
            position=_xyz(message.pose.position), quaternion=[*_xyz(turn), turn.w], velocity=_xyz(message.twist.linear)
        )
    elif kind == "IMU":
        fields.update(force=_xyz(message.linear_acceleration))
    elif kind == "Contacts":
        fields.update(contacts=len(message.contact))
    elif kind == "Image":
        fields.update(width=message.width, height=message.height)
    return fields


def main(descriptor: str, topics: str) -> None:
    line, lock, node = Connection(int(descriptor)), threading.Lock(), import_module(_binding("transport")).Node()

    def send(fields: dict[str, Any], content: bytes = b"") -> None:
        with lock:
            line.send_bytes(json.dumps(fields).encode() + b"\n" + content)

    def forward(topic: str, kind: str, message: Any) -> None:
        send({"topic": topic, **_fields(kind, message)}, message.data if kind == "Image" else b"")

    for topic, kind in json.loads(topics).items():
        node.subscribe(_type(kind.lower(), kind), topic, partial(forward, topic, kind))
    twist, boolean, publishers = _type("twist", "Twist"), _type("boolean", "Boolean"), {}
    while True:
        order = json.loads(line.recv_bytes())
        if "service" in order:
            kind = _type(*order["type"])
            answered, reply = node.request(order["service"], kind(**order["fields"]), kind, boolean, _REQUEST_MS)
            send({"done": answered and reply.data})
        else:
            if order["topic"] not in publishers:
                publishers[order["topic"]] = node.advertise(order["topic"], twist)
            publishers[order["topic"]].publish(twist(**order["fields"]))
            if order.get("confirm"):
                send({"done": publishers[order["topic"]].has_connections()})


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (EOFError, ConnectionError):
        os._exit(0)  # the bindings' threads do not survive an ordinary exit
