"""The longest gap in the stream to the controller, while `avoid` is killed or stopped with every core busy.

The arguments are how many times to kill it, and how many times to stop it. The controller is the stand-in, in a process
without ROS. Its times are the kernel's own for each packet's arrival, so that its delays do not count.
"""

import multiprocessing
import os
import signal
import socket
import struct
import sys
import tempfile
import time
from contextlib import ExitStack

import numpy as np
from geometry_msgs.msg import AccelStamped
from sensor_msgs.msg import CameraInfo, Image
from tables import header, row

from synfly_core import Camera
from synfly_core.frames import IDENTITY, ORIGIN
from synfly_core.processes import child, python
from synfly_core.state import VehicleState
from synfly_ros.harness.local_graph import free_port, isolate, parameter_arguments, private_arguments
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import RELIABLE, SynflyNode, ros_context, spinning
from synfly_sim.stand_in import StandIn

KILLS, STOPS = map(int, sys.argv[1:] or (100, 10))
WATCHED_S, PATIENCE_S = 2.5, 25.0
BATCH = 10  # to a graph, or fewer: a kill can leave Fast DDS unable to find the next node
SO_TIMESTAMP, SETPOINT_ID = 29, 84
PORT, CAMERA = free_port(), Camera.from_fov(320, 240, 90)


class StampingSocket:
    """Stands in for the stand-in's socket, and writes down when each setpoint reached it."""

    def __init__(self, inner, log):
        self._inner, self._log, self.sendto = inner, log, inner.sendto
        inner.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)

    def recv(self, size):
        packet, ((_, _, stamp),), _, _ = self._inner.recvmsg(size, 64)
        seconds, microseconds = struct.unpack("ll", stamp)
        if packet[7] == SETPOINT_ID:
            self._log.write(struct.pack("d", seconds + microseconds / 1e6))
        return packet


def hover(log):
    os.setsid()  # so that it is scheduled apart from the camera
    controller, began_s, parent = StandIn("px4", PORT), time.monotonic(), os.getppid()
    controller._socket = StampingSocket(controller._socket, log)
    controller.switch(True)
    while os.getppid() == parent:
        state = VehicleState(time.monotonic() - began_s, np.array([0.0, 0.0, 1.5]), IDENTITY, ORIGIN)
        controller.step(state, state)
        time.sleep(0.015)


class CameraNode(SynflyNode):
    def __init__(self):
        super().__init__("camera")
        self.answers, self._picture = [], np.random.default_rng(0).integers(256, size=(240, 320, 3), dtype=np.uint8)
        self._images = self.create_publisher(Image, "image", RELIABLE)
        self._infos = self.create_publisher(CameraInfo, "camera_info", RELIABLE)
        self.create_subscription(AccelStamped, "cmd_accel", self.answers.append, RELIABLE)
        self.every(1 / 30, self._send)

    def _send(self):
        stamped = messages.header(self.now_s(), "camera")
        self._infos.publish(messages.camera_info(stamped, CAMERA))
        self._images.publish(messages.image(stamped, self._picture))


def spans_s(ending, times, log):
    """From each ending until the next. `avoid` is started again meanwhile, as a launch file would."""
    isolate()
    settings, spans = {"link": f"udpin:127.0.0.1:{PORT}", "model": "collision"}, []
    arguments = [*private_arguments(), *parameter_arguments(settings), "--log-level", "error"]
    with ExitStack() as stack:
        stack.enter_context(child(python("synfly", "node", "autopilot", *arguments)))
        stack.enter_context(ros_context(arguments))
        spin = stack.enter_context(spinning(camera := CameraNode()))
        streaming_at = os.path.getsize(log.name) + 8 * 100
        while os.path.getsize(log.name) < streaming_at:
            spin()
        for count in range(times + 1):
            began_s, heard = time.time(), False
            avoid = stack.enter_context(child(python("synfly", "node", "avoid", *arguments)))
            stack.callback(avoid.kill)
            camera.answers.clear()
            while time.time() - began_s < (WATCHED_S if heard else PATIENCE_S):
                spin()
                heard = len(camera.answers) > 25
            spans += [(began_s, time.time())] * bool(count)
            if not heard:
                print(f"after {count} endings, the next avoid was not heard", file=sys.stderr)
                break
            avoid.send_signal(ending)
        time.sleep(0.2)
    return spans


def longest_gap_ms(arrivals_s, began_s, ended_s):
    first, last = np.searchsorted(arrivals_s, (began_s, ended_s))
    return 1000 * np.diff([*arrivals_s[first - 1 : last], ended_s]).max()


with ExitStack() as load, tempfile.NamedTemporaryFile(buffering=0) as log:
    multiprocessing.get_context("fork").Process(target=hover, args=[log], daemon=True).start()
    for _ in os.sched_getaffinity(0):
        load.enter_context(child([sys.executable, "-c", "while True: pass"]))
    header("`avoid` gets", "times", "median of the longest gaps, ms", "longest gap, ms", "gaps over 0.1 s")
    for ending, times in ((signal.SIGKILL, KILLS), (signal.SIGSTOP, STOPS)):
        gaps_ms = []
        while len(gaps_ms) < times:
            spans = spans_s(ending, min(BATCH, times - len(gaps_ms)), log)
            gaps_ms += [longest_gap_ms(np.fromfile(log.name), *span) for span in spans]
            print(f"{len(gaps_ms)} done, the longest gap {max(gaps_ms, default=0):.0f} ms", file=sys.stderr)
        row(ending.name, times, f"{np.median(gaps_ms):.0f}", f"{max(gaps_ms):.0f}", sum(gap > 100 for gap in gaps_ms))
