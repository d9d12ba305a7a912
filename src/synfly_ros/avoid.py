"""The `avoid` node: wiring around the avoider.

Images are decoded and looked at in a thread of their own, so the timer can brake while a network hangs.
"""

import threading
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import AccelStamped, PoseStamped
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import CompressedImage, Image, Imu
from std_msgs.msg import Bool, Header, String
from trajectory_msgs.msg import MultiDOFJointTrajectory

from genesis_perception import CollisionPredictor
from genesis_perception.message_avoider import AvoiderSettings, MessageAvoider, picture_of
from genesis_perception.predictor import Perception
from motion_primitives import Command, Fault, Sight
from synfly_io.journal import Event, Journal, key_of
from synfly_io.motion_messages import time_of
from synfly_ros.avoid_display import AvoidDisplay
from synfly_ros.camera_input import CameraInput
from synfly_ros.messages import messages
from synfly_ros.newest import NewestOnly
from synfly_ros.node import ERROR, OK, RELIABLE, STREAM, WARN, SynflyNode
from synfly_ros.parameters import AvoidParameters

_WATCH_PERIOD_S = 0.02
_NOT_IN_A_BAG = Fault.UNCALIBRATED, Fault.INFERENCE_FAILED


class AvoidNode(SynflyNode):
    def __init__(self, perception: Perception | None = None, **options: Any) -> None:
        super().__init__("avoid", **options)
        self._settings = settings = self.read_parameters(AvoidParameters)
        self._perception = perception or CollisionPredictor.load(settings.model or None, settings.provider)
        self._core = MessageAvoider(self._perception, settings)
        self._pilot, self._journal = (
            self._core.pilot,
            Journal(settings.model_dump(include=set(AvoiderSettings.model_fields))),
        )
        self._lock = threading.Lock()  # around the pilot, and around publishing so that commands keep their order
        self._latency_s, self._stopped = 0.0, False

        self._acceleration = self.create_publisher(AccelStamped, "cmd_accel", RELIABLE)
        self._setpoint = self.create_publisher(MultiDOFJointTrajectory, "setpoint", RELIABLE)
        self._pages = self.create_publisher(String, "journal", 100)
        self._display = AvoidDisplay(self, self._core.avoider)
        self._camera = CameraInput(self, settings.camera_file, settings.rectified, self._on_image)
        self._frames = NewestOnly(self._answer)
        inputs = [("odometry", Odometry, STREAM), ("imu", Imu, STREAM)]
        if not settings.passive:  # a passive node shows what it would do, whoever is flying
            inputs.append(("engaged", Bool, STREAM))
        for qos in (STREAM, RELIABLE):  # a goal is sent once, so take it reliably from publishers that offer that
            inputs += [("goal_pose", PoseStamped, qos), ("path", Path, qos)]
        for topic, kind, qos in inputs:
            self.create_subscription(kind, topic, partial(self._take, topic), qos)
        self.every(_WATCH_PERIOD_S, self._watch)
        passive = "; passive, so it commands nothing" if settings.passive else ""
        self.get_logger().info(f"provider {self._perception.provider}, cap {settings.speed_cap_mps:g} m/s{passive}")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self._frames.close()

    def _note(self, role: str, *details: Any) -> float:
        """Put an event in the journal, and return its time."""
        event = Event(role, self.now_s(), *details)
        self._journal.events.append(event)
        return event.now_s

    def _take(self, role: str, message: Any) -> None:
        with self._lock:
            self._core.take(role, self._note(role, key_of(message)), message)

    def _on_image(self, message: Image | CompressedImage) -> None:
        with self._lock:
            now_s = self._note("arrive", key_of(message))
            self._frames.offer((message, self._core.avoider.arrive(now_s, time_of(message, now_s))))

    def _answer(self, frame: tuple[Image | CompressedImage, Sight]) -> None:
        (message, sight), camera = frame, self._camera.camera
        picture = picture_of(message, camera)
        sight = self._core.look(sight, picture, camera)
        with self._lock:
            if self._stopped:
                return
            own_fault = (sight.fault.name, sight.detail) if sight.fault in _NOT_IN_A_BAG and sight.fault else ()
            now_s = self._note("decide", key_of(message), *own_fault)
            command, self._latency_s = self._pilot.decide(now_s, sight), now_s - sight.time_s
            self._publish(now_s, message.header.stamp, command)
        if not isinstance(picture, str):
            self._display.show(message, self._core.goals.world_frame or "", camera, sight, command)

    def _watch(self) -> None:
        with self._lock:
            now_s = self._note("watch")
            if brake := self._pilot.watch(now_s):
                self._publish(now_s, messages.stamp(now_s), brake)

    def _publish(self, now_s: float, stamp: Any, command: Command) -> None:
        if not self._settings.passive:
            header, wanted, state = (
                Header(stamp=stamp, frame_id=self._core.goals.world_frame or ""),
                command.setpoint,
                self._pilot.history.newest,
            )
            if wanted and state:
                # The x and y are the vehicle's own, so a consumer that tracks them is not sent to the origin.
                position_m = np.append(state.position_m[:2], wanted.altitude_m)
                self._setpoint.publish(
                    messages.setpoint(header, wanted.acceleration_world_mps2, position_m, wanted.yaw_rad)
                )
            self._acceleration.publish(messages.acceleration(header, command.acceleration_world_mps2))
        if self._pages.get_subscription_count():
            self._pages.publish(String(data=self._journal.page()))
        faults, reason = (
            ", ".join(fault.name.lower() for fault, _ in self._pilot.faults(now_s)),
            self._core.reason(now_s, command),
        )
        values = {
            "mode": command.mode.value,
            "reason": reason,
            "faults": faults,
            "passive": self._settings.passive,
            "provider": self._perception.provider,
            "latency_ms": round(1000 * self._latency_s, 1),
        }
        level = ERROR if faults else WARN if reason.startswith("goal refused") else OK
        self.report(level, f"{command.mode.value}: {reason}", values, topic=faults)
