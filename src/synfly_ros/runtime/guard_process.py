"""The loop that talks to the flight controller. The `autopilot` node starts it as a process of its own.

The middleware can block for seconds when another node dies, and a log when its reader stops. rclpy holds Python's lock
meanwhile, so a thread would stop too. This process waits on nothing but time, and writes no log.
"""

import gc
import select
import signal
import socket
import sys
import time
from contextlib import ExitStack, closing
from typing import Any

from synfly_core import InputError
from synfly_flight.links.link import Link
from synfly_flight.links.mavlink import MavlinkLink
from synfly_flight.safety.supervisor import Supervisor
from synfly_ros.runtime.guard_channel import PERIOD_S, receive, send, setpoint_of, state_of, waiting
from synfly_ros.runtime.parameters import AutopilotParameters

_TICK_LATE_S = 0.01  # the node's ticks set the pace, while they come
_CLOCK_LATE_S = 0.1


class NodeClock:
    """Steady time, or the simulated time that the node last told. That runs on by itself if the node falls silent."""

    def __init__(self, simulated: bool) -> None:
        self._simulated, self.told_s, self._told_at_s = simulated, 0.0, time.monotonic()

    def tell(self, now_s: float) -> None:
        self.told_s, self._told_at_s = now_s, time.monotonic()

    def __call__(self) -> float:
        if not self._simulated:
            return time.monotonic()
        return self.told_s + max(time.monotonic() - self._told_at_s - _CLOCK_LATE_S, 0.0)


class GuardLoop:
    def __init__(self, channel: socket.socket, link: Link, settings: AutopilotParameters, clock: NodeClock) -> None:
        self._channel, self._link, self._clock, self._timeout_s = channel, link, clock, settings.timeout_s
        self._supervisor, self._veto = Supervisor(link, settings), ""
        self.running = True

    def run(self) -> None:
        """Until the node goes, whose last act is then a stop."""
        try:
            while self.running:
                self._await_tick()
                if self._clock.told_s:
                    self._step(self._clock())
        finally:
            self._supervisor.stop(self._clock())

    def _await_tick(self) -> None:
        deadline_s, ticked = time.monotonic() + PERIOD_S + _TICK_LATE_S, False
        while self.running and not ticked and (left_s := deadline_s - time.monotonic()) > 0:
            select.select([self._channel], [], [], left_s)
            for message in waiting(self._channel):
                if message is None:
                    self.running = False
                    return
                self._take(message)
                ticked |= "veto" in message

    def _take(self, message: dict[str, Any]) -> None:
        self._clock.tell(message["now_s"])
        if "setpoint" in message:
            self._supervisor.on_setpoint(self._clock(), message["time_s"], setpoint_of(message["setpoint"]))
        elif "estimate" in message:
            self._supervisor.on_estimate(self._clock(), state_of(message["estimate"]))
        else:
            self._veto = message["veto"]

    def _step(self, now_s: float) -> None:
        supervisor, status = self._supervisor, self._link.status
        if now_s - self._clock.told_s > self._timeout_s:
            supervisor.interrupt(now_s, "the autopilot node stalled")
        states = supervisor.listen(now_s)
        supervisor.act(now_s, self._veto)
        send(
            self._channel,
            states=states,
            engaged=supervisor.engaged,
            troubled=supervisor.troubled,
            reason=supervisor.reason,
            values={"controller": status.name, "unfit": supervisor.unfit, **status.parameters},
        )


def _open_link(stack: ExitStack, settings: AutopilotParameters, clock: NodeClock, arguments: list[str]) -> Link:
    if settings.link != "px4_msgs":
        return stack.enter_context(closing(MavlinkLink(settings.link, settings.baud)))
    from synfly_ros.nodes.px4_bridge import bridge_link

    return stack.enter_context(bridge_link(settings, clock, arguments))


def main(channel: socket.socket) -> None:
    if (start := receive(channel)) is None:
        return
    settings, clock = AutopilotParameters(**start["settings"]), NodeClock(start["simulated"])
    with ExitStack() as stack:
        try:
            link = _open_link(stack, settings, clock, start["arguments"])
        except InputError as error:
            send(channel, error=str(error))
            return
        loop = GuardLoop(channel, link, settings, clock)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: setattr(loop, "running", False))
        gc.freeze()
        send(channel, error="")
        loop.run()


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
