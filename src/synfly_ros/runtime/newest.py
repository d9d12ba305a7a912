"""A thread that always works on the newest item, and drops those that it had no time for."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class NewestOnly(Generic[Item]):
    def __init__(self, work: Callable[[Item], None]) -> None:
        self._work, self._changed = work, threading.Condition()
        self._item: Item | None = None
        self._open = True
        self._thread = threading.Thread(target=self._run, daemon=True)  # work that hangs must not keep the process
        self._thread.start()

    def offer(self, item: Item) -> None:
        with self._changed:
            self._item = item
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()
        self._thread.join(timeout=0.2)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._item is not None or not self._open)
                item, self._item = self._item, None
                if item is None or not self._open:
                    return
            self._work(item)
