"""The `autopilot` node: wiring between `avoid`'s setpoints, the supervisor and a link to the flight controller."""

import time
from dataclasses import replace
from importlib import import_module
from typing import Any

from nav_msgs.msg import Odometry
from std_msgs.msg import Bool
from trajectory_msgs.msg import MultiDOFJointTrajectory

from synfly_core import InputError
from synfly_flight.links.link import Link
from synfly_flight.links.mavlink import MavlinkLink
from synfly_io.motion_messages import state_from_odometry, time_of
from synfly_ros.nodes.px4_link import Px4Link
from synfly_ros.nodes.supervisor import Supervisor
from synfly_ros.runtime.messages import messages, setpoint_from_message
from synfly_ros.runtime.node import ERROR, OK, RELIABLE, STREAM, SynflyNode
from synfly_ros.runtime.parameters import AutopilotParameters

_PERIOD_S = 0.02
_SECOND_SOURCE = "another node publishes odometry too: set odometry_source to estimator, or remap it"


class AutopilotNode(SynflyNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("autopilot", **options)
        self._settings = settings = self.read_parameters(AutopilotParameters)
        self._simulated = self.get_parameter("use_sim_time").value
        self._link = self._open_link()
        self._supervisor = Supervisor(self._link, settings)
        self._engaged = self.create_publisher(Bool, "engaged", RELIABLE)
        self._odometry = None
        if settings.odometry_source == "controller":
            self._odometry = self.create_publisher(Odometry, "odometry", RELIABLE)
        else:
            self.create_subscription(Odometry, "odometry", self._on_estimate, STREAM)
        self.create_subscription(MultiDOFJointTrajectory, "setpoint", self._on_setpoint, STREAM)
        self.every(_PERIOD_S, self._tick)

    def stop(self) -> None:
        self._supervisor.stop(self._steady_s())
        self._engaged.publish(Bool(data=False))
        self._link.close()

    def _open_link(self) -> Link:
        settings = self._settings
        if settings.link != "px4_msgs":
            return MavlinkLink(settings.link, settings.baud)
        try:
            types = import_module("px4_msgs.msg")
        except ModuleNotFoundError as error:
            raise InputError("link 'px4_msgs' needs the px4_msgs of your PX4 release, built and sourced") from error
        return Px4Link(self, self._steady_s, types, settings.px4_namespace, settings.px4_offboard_loss_s)

    def _steady_s(self) -> float:
        """The link's time. A computer that sets its clock in flight must not make the controller seem silent."""
        return self.now_s() if self._simulated else time.monotonic()

    def _on_setpoint(self, message: MultiDOFJointTrajectory) -> None:
        ros_s, now_s = self.now_s(), self._steady_s()
        self._supervisor.on_setpoint(now_s, time_of(message, ros_s) - ros_s + now_s, setpoint_from_message(message))

    def _on_estimate(self, message: Odometry) -> None:
        ros_s, now_s = self.now_s(), self._steady_s()
        state = state_from_odometry(message, ros_s, self._settings.twist_frame)
        self._supervisor.on_estimate(now_s, replace(state, time_s=state.time_s - ros_s + now_s))

    def _tick(self) -> None:
        ros_s, now_s, supervisor, status, veto = self.now_s(), self._steady_s(), self._supervisor, self._link.status, ""
        if not now_s:
            self.report(ERROR, "not engaged: use_sim_time is set, and nothing is on /clock", {})
            return
        states = supervisor.listen(now_s)
        if self._odometry:
            for state in states:
                self._odometry.publish(messages.odometry(replace(state, time_s=state.time_s - now_s + ros_s)))
            veto = _SECOND_SOURCE if self.count_publishers(self._odometry.topic_name) > 1 else ""
        supervisor.act(now_s, veto)
        self._engaged.publish(Bool(data=supervisor.engaged))
        values = {
            "controller": status.name,
            "engaged": supervisor.engaged,
            "unfit": status.unfit(now_s),
            **status.parameters,
        }
        self.report(ERROR if supervisor.troubled else OK, supervisor.reason, values)
