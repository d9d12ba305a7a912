"""Puts a bag's messages in the order, and at the times, in which a pilot is to get them."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from synfly_io.bags import Topics
from synfly_io.bags.bag import Entry
from synfly_io.journal import Event, Page, key_of
from synfly_io.motion_messages import time_of

PILOT_ROLES = ("odometry", "imu", "engaged", "goal_pose", "path")
_ROLE_OF_EVENT = {"arrive": "image", "decide": "image", "use_depth": "depth"}
_EVENTS_OF_ROLE = {"image": ("arrive", "decide"), "depth": ("depth", "use_depth")}
_OTHER_CLOCK_S = 1.0
_WATCH_PERIOD_S, _LONGEST_WATCH_S = 0.02, 5.0
_JOURNAL_WAIT_S, _KEPT_S = 0.3, 1.5


class Step(NamedTuple):
    event: Event
    message: Any = None


def as_recorded(entries: Iterable[Entry], topics: Topics, notes: list[str]) -> Iterator[Step]:
    """Every image is answered as it comes, and the timer runs between messages."""
    roles, ahead_s, last_s = topics.roles(), None, None
    for entry in entries:
        if ahead_s is None and entry.topic in (topics.image, topics.odometry):
            ahead_s = entry.recorded_s - time_of(entry.message, entry.recorded_s)
            if abs(ahead_s) > _OTHER_CLOCK_S:
                notes.append("The recorder had another clock, so time follows the stamps, and latency is unknown.")
            else:
                ahead_s = 0.0
        if ahead_s and entry.topic in (topics.image, topics.odometry):
            stamp_s = time_of(entry.message, entry.recorded_s - ahead_s)
            now_s = stamp_s if last_s is None or not 0 < last_s - stamp_s < _OTHER_CLOCK_S else last_s
        else:
            now_s = last_s if ahead_s and last_s is not None else entry.recorded_s
        if ahead_s is not None:
            while last_s is not None and 2 * _WATCH_PERIOD_S < now_s - last_s < _LONGEST_WATCH_S:
                last_s += _WATCH_PERIOD_S
                yield Step(Event("watch", last_s))
            last_s = now_s
        for role in roles[entry.topic]:
            for name in _EVENTS_OF_ROLE.get(role, (role,)):
                yield Step(Event(name, now_s), entry.message)
        if entry.topic == topics.odometry:
            yield Step(Event("watch", now_s))


def as_journalled(entries: Iterable[Entry], topics: Topics, notes: list[str]) -> Iterator[Step]:
    """The pilot gets what the live node got. Other messages, and depth as the truth, pass straight through."""
    roles, missing = topics.roles(), 0
    pages, kept = deque[tuple[float, Page]](), OrderedDict[tuple[str, int], Entry]()

    def due(before_s: float) -> Iterator[Step]:
        nonlocal missing
        while pages and pages[0][0] < before_s:
            for event in pages.popleft()[1].events:
                entry = kept.get((_ROLE_OF_EVENT.get(event.role, event.role), event.key))
                if event.role == "watch" or entry:
                    yield Step(event, entry.message if entry else None)
                elif event.role != "arrive":
                    missing += 1

    for entry in entries:
        for role in roles[entry.topic]:
            if role == "journal":
                try:
                    pages.append((entry.recorded_s, Page.model_validate_json(entry.message.data)))
                except ValidationError:
                    missing += 1
                continue
            if role in ("image", "depth", *PILOT_ROLES):
                kept[role, key_of(entry.message)] = entry
                kept.move_to_end((role, key_of(entry.message)))
            if role not in ("image", *PILOT_ROLES):
                yield Step(Event(role, entry.recorded_s), entry.message)
        yield from due(entry.recorded_s - _JOURNAL_WAIT_S)
        while len(kept) > 1 and next(iter(kept.values())).recorded_s < entry.recorded_s - _KEPT_S:
            kept.popitem(last=False)
    yield from due(float("inf"))
    notes.append("The bag holds the avoid node's journal, so the pilot got what it got in flight, at the same times.")
    if missing:
        notes.append(f"{missing} messages that the node took in are not in the bag, so some commands may differ.")
