"""The `journal` topic: what the `avoid` node took in, in which order and when.

A recorder hears messages in an order of its own, and also those that the node dropped. With the journal, a replay
gives the pilot exactly what the node gave it. Each message is JSON: `events`, and now and then the node's `settings`
and the `task` of its model.
"""

import json
import zlib
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

_BACKLOG = 3000
_SETTINGS_PERIOD = 30
_SAMPLED_BYTES = 20_000


class Event(NamedTuple):
    """`role` is an input topic's; or `arrive` and `decide` for an image, `use_depth`, or `watch` for the timer."""

    role: str
    now_s: float
    key: int = 0  # the message's stamp in nanoseconds, or the value of `engaged`
    fault: str = ""  # for `decide`, one that the node met and a replay cannot meet again
    detail: str = ""
    digest: int = 0  # tells apart messages that share a stamp; 0 in the first release's journals


class Page(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    events: list[Event]
    settings: dict[str, Any] | None = None
    task: str = "collision"  # the first release had no other, and did not say
    lists_events: bool = True  # a flight in one process needs only its settings, since its bag is in the true order


def key_of(message: Any) -> int:
    return int(
        message.header.stamp.sec * 10**9 + message.header.stamp.nanosec if hasattr(message, "header") else message.data
    )


def digest_of(message: Any) -> int:
    """A checksum of what the stack reads in a message. It is the same for rclpy's types and a bag's, and never 0."""
    if hasattr(message, "encoding") or hasattr(message, "format"):
        content = np.frombuffer(message.data, np.uint8)
        return 1 + zlib.crc32(content[:: len(content) // _SAMPLED_BYTES | 1].tobytes())
    if hasattr(message, "twist"):
        parts = [message.pose.pose.position, message.pose.pose.orientation, message.twist.twist.linear]
    elif hasattr(message, "linear_acceleration"):
        parts = [message.linear_acceleration]
    elif hasattr(message, "header"):  # a Path, or a PoseStamped
        parts = [goal.pose.position for goal in getattr(message, "poses", [message])]
    else:
        parts = []
    return 1 + zlib.crc32(np.array([(part.x, part.y, part.z) for part in parts], np.float64).tobytes())


class Journal:
    def __init__(self, settings: dict[str, Any], task: str) -> None:
        self.events: deque[Event] = deque(maxlen=_BACKLOG)
        self._settings, self._task, self._pages = settings, task, 0

    def page(self) -> str:
        """Take out all that is noted."""
        settings, self._pages = None if self._pages % _SETTINGS_PERIOD else self._settings, self._pages + 1
        text = json.dumps({"events": list(self.events), "settings": settings, "task": self._task})
        self.events.clear()
        return text
