"""What passes between the `autopilot` node and its guard process: JSON on a local socket. It needs no ROS."""

import json
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from synfly_core.state import VehicleState
from synfly_flight import Setpoint

PERIOD_S = 0.02
_LONGEST_BYTES = 2**17


def send(channel: socket.socket, **content: Any) -> None:
    """It never waits: what a stalled or ended peer has no room for is lost."""
    with suppress(BlockingIOError, ConnectionError):
        channel.send(json.dumps(content, default=_plain).encode(), socket.MSG_DONTWAIT)


def receive(channel: socket.socket, flags: int = 0) -> dict[str, Any] | None:
    """None once the peer has gone."""
    with suppress(ConnectionError):
        if content := channel.recv(_LONGEST_BYTES, flags):
            return dict(json.loads(content))
    return None


def waiting(channel: socket.socket) -> Iterator[dict[str, Any] | None]:
    """All that has come, without a wait."""
    with suppress(BlockingIOError):
        while True:
            yield receive(channel, socket.MSG_DONTWAIT)


def state_of(fields: dict[str, Any]) -> VehicleState:
    return VehicleState(**_with_arrays(fields))


def setpoint_of(fields: dict[str, Any]) -> Setpoint:
    return Setpoint(**_with_arrays(fields))


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)


def _with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in fields.items()}
