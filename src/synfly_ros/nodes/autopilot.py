"""The `autopilot` node: wiring between the ROS topics and the guard process, which talks to the flight controller."""

import socket
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nav_msgs.msg import Odometry
from std_msgs.msg import Bool
from trajectory_msgs.msg import MultiDOFJointTrajectory

from synfly_core import InputError
from synfly_core.processes import python
from synfly_flight import GuardSettings
from synfly_io.motion_messages import state_from_odometry, time_of
from synfly_ros.runtime.guard_channel import PERIOD_S, receive, send, state_of
from synfly_ros.runtime.messages import messages, setpoint_from_message
from synfly_ros.runtime.node import ERROR, OK, RELIABLE, STREAM, SynflyNode, ros_arguments
from synfly_ros.runtime.parameters import AutopilotParameters

_SECOND_SOURCE = "another node publishes odometry too: set odometry_source to estimator, or remap it"
_LAST_STOP_S = 2.0


class AutopilotNode(SynflyNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("autopilot", **options)
        self._settings = settings = self.read_parameters(AutopilotParameters)
        self._simulated = self.get_parameter("use_sim_time").value
        self._start_guard()
        self._engaged = self.create_publisher(Bool, "engaged", RELIABLE)
        self._odometry = None
        if settings.odometry_source == "controller":
            self._odometry = self.create_publisher(Odometry, "odometry", RELIABLE)
        else:
            self.create_subscription(Odometry, "odometry", self._on_estimate, STREAM)
        self.create_subscription(MultiDOFJointTrajectory, "setpoint", self._on_setpoint, STREAM)
        self.every(PERIOD_S, self._tick)
        self.announce_limits(settings, [*GuardSettings.model_fields, "passive"])
        self._relay = threading.Thread(target=self._relay_reports, daemon=True)
        self._relay.start()

    def stop(self) -> None:
        self._channel.shutdown(socket.SHUT_WR)
        with suppress(subprocess.TimeoutExpired):
            self._guard.wait(_LAST_STOP_S)
        self._guard.kill()
        self._guard.wait()
        self._relay.join()
        self._channel.close()
        self._engaged.publish(Bool(data=False))

    def _start_guard(self) -> None:
        """It is detached, so that Ctrl-C and Ctrl-Z leave it to send the stop. It ends with the channel."""
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._guard = subprocess.Popen(
                python("synfly_ros.runtime.guard_process", str(theirs.fileno())),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        settings = self._settings.model_dump(mode="json")
        send(self._channel, settings=settings, simulated=self._simulated, arguments=ros_arguments())
        started = receive(self._channel) or {"error": "the guard process did not start"}
        if started["error"]:
            self._guard.wait()
            self._channel.close()
            raise InputError(started["error"])

    def _times_s(self) -> tuple[float, float]:
        """ROS time, and the guard's. Setting the clock in flight must not make the controller seem silent."""
        ros_s = self.now_s()
        return ros_s, ros_s if self._simulated else time.monotonic()

    def _on_setpoint(self, message: MultiDOFJointTrajectory) -> None:
        ros_s, now_s = self._times_s()
        time_s = time_of(message, ros_s) - ros_s + now_s
        send(self._channel, now_s=now_s, time_s=time_s, setpoint=setpoint_from_message(message))

    def _on_estimate(self, message: Odometry) -> None:
        ros_s, now_s = self._times_s()
        state = state_from_odometry(message, ros_s, self._settings.twist_frame)
        send(self._channel, now_s=now_s, estimate=replace(state, time_s=state.time_s - ros_s + now_s))

    def _tick(self) -> None:
        if not self._relay.is_alive():
            self.report(ERROR, "not engaged: the guard process has ended", {})
            raise ChildProcessError("the guard process has ended, so the controller's own time-out stops the vehicle")
        _, now_s = self._times_s()
        if not now_s:
            self.report(ERROR, "not engaged: use_sim_time is set, and nothing is on /clock", {})
            return
        doubled = self._odometry and self.count_publishers(self._odometry.topic_name) > 1
        send(self._channel, now_s=now_s, veto=_SECOND_SOURCE if doubled else "")

    def _relay_reports(self) -> None:
        while report := receive(self._channel):
            ros_s, now_s = self._times_s()
            if self._odometry:
                for state in map(state_of, report["states"]):
                    self._odometry.publish(messages.odometry(replace(state, time_s=state.time_s - now_s + ros_s)))
            self._engaged.publish(Bool(data=report["engaged"]))
            values = {"engaged": report["engaged"], **report["values"]}
            self.report(ERROR if report["troubled"] else OK, report["reason"], values)
