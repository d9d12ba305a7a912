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
from sensor_msgs.msg import Image
from tables import header, row

from synfly_core.processes import child, python
from synfly_ros.harness.local_graph import free_port, isolate, parameter_arguments, private_arguments
from synfly_ros.nodes.sim import SimNode
from synfly_ros.runtime.node import RELIABLE, ros_context, spinning

KILLS, STOPS = map(int, sys.argv[1:] or (100, 10))
WATCHED_S, PATIENCE_S = 2.5, 25.0
BATCH = 20  # to a graph, or fewer: a kill can leave Fast DDS unable to find the next node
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


def longest_gaps_s(ending, times):
    """After each ending, until the next. `avoid` is started again meanwhile, as a launch file would."""
    isolate()
    port, answers, gaps_s = free_port(), [], []
    link = {"stand_in": "px4", "stand_in_port": port, "link": f"udpin:127.0.0.1:{port}"}
    settings = link | {"fence_radius_m": 2.0, "model": "collision", "image_size": [160, 120]}
    arguments = [*private_arguments(), *parameter_arguments(settings), "--log-level", "error"]
    with ExitStack() as stack:
        stack.enter_context(child(python("synfly", "node", "autopilot", *arguments)))
        stack.enter_context(ros_context(arguments))
        sim = SimNode()
        sim.create_subscription(Image, "collision_probability", answers.append, RELIABLE)
        wire = sim.stand_in._socket = StampingSocket(sim.stand_in._socket)
        spin = stack.enter_context(spinning(sim))
        for count in range(times + 1):
            began_s = time.time()
            avoid = stack.enter_context(child(python("synfly", "node", "avoid", *arguments)))
            stack.callback(avoid.kill)
            answers.clear()
            heard = False
            while (elapsed_s := time.time() - began_s) < (WATCHED_S if heard else PATIENCE_S):
                spin()
                heard = len(answers) > 10 + count and sim.stand_in.following
            if count:
                end_s = began_s + elapsed_s
                sim.stand_in.step(sim.simulator.truth, sim.simulator.truth)  # takes in the last packets
                gaps_s.append(np.diff([*wire.arrivals_s, end_s]).max())
            if not heard:
                print(f"after {count} endings, the next avoid was not heard", file=sys.stderr)
                break
            del wire.arrivals_s[:-1]
            avoid.send_signal(ending)
    return gaps_s


with ExitStack() as load:
    for _ in os.sched_getaffinity(0):
        load.enter_context(child([sys.executable, "-c", "while True: pass"]))
    header("`avoid` gets", "times", "median of the longest gaps, ms", "longest gap, ms", "gaps over 0.1 s")
    for ending, times in ((signal.SIGKILL, KILLS), (signal.SIGSTOP, STOPS)):
        gaps_ms = []
        while len(gaps_ms) < times:
            gaps_ms += [1000 * gap_s for gap_s in longest_gaps_s(ending, min(BATCH, times - len(gaps_ms)))]
            print(f"{len(gaps_ms)} done, the longest gap {max(gaps_ms, default=0):.0f} ms", file=sys.stderr)
        row(ending.name, times, f"{np.median(gaps_ms):.0f}", f"{max(gaps_ms):.0f}", sum(gap > 100 for gap in gaps_ms))
