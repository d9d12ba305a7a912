"""An even sample of a stream of unknown length."""

from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Thinned(Generic[Item]):
    """At most `most` items, at a stride that doubles as more come."""

    def __init__(self, most: int, stride: int = 1) -> None:
        self.items: list[Item] = []
        self._most, self._stride, self._seen = most, stride, 0

    def offer(self, make: Callable[[], Item]) -> None:
        """`make` is called only if the item is kept."""
        due, self._seen = self._seen % self._stride == 0, self._seen + 1
        if due:
            self.items.append(make())
        if len(self.items) > self._most:
            self.items, self._stride = self.items[::2], 2 * self._stride
