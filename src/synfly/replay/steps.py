"""Puts a bag's messages in the order, and at the times, in which a pilot is to get them."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from synfly_io.bags import Topics
from synfly_io.bags.bag import Entry
from synfly_io.journal import Event, Page, digest_of, key_of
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


class _Recent:
    """The bag's last messages, for the journal to pick from."""

    def __init__(self) -> None:
        self._by_name: dict[tuple[str, int], deque[tuple[int, Entry]]] = {}  # by role and stamp, each with its digest
        self._names: deque[tuple[str, int]] = deque()
        self.guessed = 0

    def add(self, role: str, entry: Entry) -> None:
        self._names.append((role, key_of(entry.message)))
        self._by_name.setdefault(self._names[-1], deque()).append((digest_of(entry.message), entry))
        while abs(entry.recorded_s - (oldest := self._by_name[self._names[0]])[0][1].recorded_s) > _KEPT_S:
            oldest.popleft()
            name = self._names.popleft()
            if not oldest:
                del self._by_name[name]

    def find(self, event: Event) -> Entry | None:
        named = self._by_name.get((_ROLE_OF_EVENT.get(event.role, event.role), event.key), ())
        matches = [(digest, entry) for digest, entry in named if event.digest in (0, digest)]
        self.guessed += len(dict(matches)) > 1
        return min((entry for _, entry in matches), key=lambda one: abs(one.recorded_s - event.now_s), default=None)


def as_journalled(entries: Iterable[Entry], topics: Topics, notes: list[str]) -> Iterator[Step]:
    """The pilot gets what the live node got. Other messages, and depth as the truth, pass straight through."""
    roles, missing = topics.roles(), 0
    pages, recent = deque[tuple[float, Page]](), _Recent()

    def due(before_s: float) -> Iterator[Step]:
        nonlocal missing
        while pages and pages[0][0] < before_s:
            for event in pages.popleft()[1].events:
                entry = recent.find(event)
                if event.role == "watch" or entry:
                    yield Step(event, entry.message if entry else None)
                elif event.role != "arrive":
                    missing += 1

    for entry in entries:
        yield from due(entry.recorded_s - _JOURNAL_WAIT_S)
        for role in roles[entry.topic]:
            if role == "journal":
                try:
                    pages.append((entry.recorded_s, Page.model_validate_json(entry.message.data)))
                except ValidationError:
                    missing += 1
                continue
            if role in ("image", "depth", *PILOT_ROLES):
                recent.add(role, entry)
            if role not in ("image", *PILOT_ROLES):
                yield Step(Event(role, entry.recorded_s), entry.message)
    yield from due(float("inf"))
    notes.append("The bag holds the avoid node's journal, so the pilot got what it got in flight, at the same times.")
    if missing:
        notes.append(f"{missing} messages that the node took in are not in the bag, so some commands may differ.")
    if recent.guessed:
        notes.append(
            f"{recent.guessed} times, this journal cannot tell messages with one stamp apart, "
            "so the nearest in time was taken, and some commands may differ."
        )
