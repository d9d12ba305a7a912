"""The longest gap in the stream to the controller, while `avoid` is killed or stopped with every core busy.

The arguments are how many times to kill it, and how many times to stop it. The controller is the stand-in, and the
times are the kernel's own for each packet's arrival, so that this script's delays do not count.
"""

import os
import signal
import socket
import struct
import sys
import time
from contextlib import ExitStack

import numpy as np
from tables import header, row

from synfly_core.processes import child, python
from synfly_ros.harness.local_graph import free_port, isolate, parameter_arguments, private_arguments
from synfly_ros.nodes.sim import SimNode
from synfly_ros.runtime.messages import message_type
from synfly_ros.runtime.node import RELIABLE, ros_context, spinning

KILLS, STOPS = map(int, sys.argv[1:] or (100, 20))
WATCHED_S = 2.5
SO_TIMESTAMP, SETPOINT_ID = 29, 84


class StampingSocket:
    """Stands in for the stand-in's socket, and notes when each setpoint reached it."""

    def __init__(self, inner):
        self._inner, self.arrivals_s = inner, []
        inner.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
        self.sendto, self.close = inner.sendto, inner.close

    def recv(self, size):
        packet, ((_, _, stamp),), _, _ = self._inner.recvmsg(size, 64)
        seconds, microseconds = struct.unpack("ll", stamp)
        if packet[7] == SETPOINT_ID:
            self.arrivals_s.append(seconds + microseconds / 1e6)
        return packet


isolate()
port, answers, rng = free_port(), [], np.random.default_rng(0)
settings = {"stand_in": "px4", "stand_in_port": port, "link": f"udpin:127.0.0.1:{port}", "fence_radius_m": 2.0}
arguments = [*private_arguments(), *parameter_arguments(settings), "--log-level", "error"]
with ExitStack() as stack:
    for _ in os.sched_getaffinity(0):
        stack.enter_context(child([sys.executable, "-c", "while True: pass"]))
    stack.enter_context(child(python("synfly", "node", "autopilot", *arguments)))
    stack.enter_context(ros_context(arguments))
    sim = SimNode()
    sim.create_subscription(message_type("sensor_msgs/msg/Image"), "collision_probability", answers.append, RELIABLE)
    wire = sim.stand_in._socket = StampingSocket(sim.stand_in._socket)
    spin = stack.enter_context(spinning(sim))

    def wait(seconds):
        end_s = time.time() + seconds
        while time.time() < end_s:
            spin()

    def longest_gap_s(ending):
        with child(python("synfly", "node", "avoid", *arguments)) as avoid:
            answers.clear()
            while len(answers) < 10 or not sim.stand_in.following:
                spin()
            wait(rng.uniform(0, 0.2))
            del wire.arrivals_s[:-1]
            avoid.send_signal(ending)
            wait(WATCHED_S)
            end_s = time.time()
            wait(0.1)
            gap_s = np.diff([*wire.arrivals_s, max(end_s, wire.arrivals_s[-1])]).max()
            avoid.kill()
        return gap_s

    header("`avoid` gets", "times", "median of the longest gaps, ms", "longest gap, ms", "gaps over 0.1 s")
    for ending, times in ((signal.SIGKILL, KILLS), (signal.SIGSTOP, STOPS)):
        gaps_ms = 1000 * np.array([longest_gap_s(ending) for _ in range(times)])
        row(ending.name, times, f"{np.median(gaps_ms):.0f}", f"{gaps_ms.max():.0f}", (gaps_ms > 100).sum())
