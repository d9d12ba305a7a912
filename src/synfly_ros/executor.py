"""Runs nodes' callbacks in one thread.

At every wake, rclpy's executor builds a wait set of all that its nodes own, which costs `avoid` more than its network.
This one keeps a wait set of subscriptions and services, by calls that Humble, Jazzy and Kilted share, and hands only
the services to rclpy's. It serves no clients, actions or rclpy timers.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation

_LONGEST_WAIT_S = 0.05


@dataclass
class Timer:
    """On the steady clock, which no jump or pause of ROS time can stall."""

    period_s: float
    callback: Callable[[], None]
    due_s: float


class Executor:
    def __init__(self, nodes: Sequence[Any]) -> None:
        """Each node has a list of `steady_timers`."""
        self._nodes, self._stock = nodes, SingleThreadedExecutor()
        self._services = [service.handle for node in nodes for service in node.services]
        self._wait_set: Any = None
        self._size = -1
        for node in nodes:
            self._stock.add_node(node)

    def spin_once(self) -> None:
        """Wait a moment at most, and run all that is ready."""
        subscriptions = [subscription for node in self._nodes for subscription in node.subscriptions]
        timers = [timer for node in self._nodes for timer in node.steady_timers]
        now_s = time.monotonic()
        ready = self._wait(subscriptions, min([_LONGEST_WAIT_S, *(timer.due_s - now_s for timer in timers)]))
        for index, subscription in enumerate(subscriptions):
            if ready("subscription", index) and (taken := _take(subscription)):
                subscription.callback(taken[0])
        for timer in timers:
            if (late_s := time.monotonic() - timer.due_s) >= 0:
                timer.due_s += timer.period_s * (1 + late_s // timer.period_s)  # missed calls are not made up
                timer.callback()
        if any(ready("service", index) for index in range(len(self._services))):
            self._stock.spin_once(timeout_sec=0)

    def shutdown(self) -> None:
        self._wait_set = None
        self._stock.shutdown()

    def _wait(self, subscriptions: list[Any], timeout_s: float) -> Any:
        if len(subscriptions) != self._size:
            self._size, context = len(subscriptions), self._stock.context.handle
            self._wait_set = rclpy_implementation.WaitSet(self._size, 0, 0, 0, len(self._services), 0, context)
        self._wait_set.clear_entities()
        for subscription in subscriptions:
            self._wait_set.add_subscription(subscription.handle)
        for service in self._services:
            self._wait_set.add_service(service)
        self._wait_set.wait(max(round(1e9 * timeout_s), 0))
        return self._wait_set.is_ready


def _take(subscription: Any) -> Any:
    with suppress(InvalidHandle), subscription.handle:  # an earlier callback may have destroyed it
        return subscription.handle.take_message(subscription.msg_type, subscription.raw)
    return None
