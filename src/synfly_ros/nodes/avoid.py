"""The `avoid` node: wiring around the flight stack.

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

from genesis_perception.collision.fitness import unfit_to_fly
from genesis_perception.collision.models import open_perception
from genesis_perception.collision.perception import Perception
from synfly_core import Camera, InputError
from synfly_flight import Answer, Fault, FlightStack, Sight, StackSettings, events
from synfly_flight.message_events import arrival_of, depth_of, event_of, picture_of
from synfly_flight.safety.limits import Limits
from synfly_io.journal import Event, Journal, digest_of, key_of
from synfly_ros.nodes.avoid_display import AvoidDisplay
from synfly_ros.runtime.camera_input import CameraInput, DepthCameraInput
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.newest import NewestOnly
from synfly_ros.runtime.node import ERROR, OK, RELIABLE, STREAM, WARN, SynflyNode
from synfly_ros.runtime.parameters import AvoidParameters

_WATCH_PERIOD_S = 0.02
_NOT_IN_A_BAG = Fault.UNCALIBRATED, Fault.INFERENCE_FAILED


class AvoidNode(SynflyNode):
    def __init__(self, perception: Perception | None = None, **options: Any) -> None:
        super().__init__("avoid", **options)
        self._settings = settings = self.read_parameters(AvoidParameters)
        self._perception = perception or self._open_model()
        self._stack = FlightStack.from_settings(self._perception, settings)
        self._journal = Journal(settings.model_dump(include=set(StackSettings.model_fields)), self._perception.task)
        self._lock = threading.Lock()  # around the stack, and around publishing so that commands keep their order
        self._latency_s, self._stopped = 0.0, False

        self._acceleration = self.create_publisher(AccelStamped, "cmd_accel", RELIABLE)
        self._setpoint = self.create_publisher(MultiDOFJointTrajectory, "setpoint", RELIABLE)
        self._pages = self.create_publisher(String, "journal", 100)
        self._display = AvoidDisplay(self, self._stack)
        self._camera = CameraInput(self, settings.camera_file, settings.rectified, self._on_image)
        self._frames = NewestOnly(self._answer)
        if settings.use_depth:
            DepthCameraInput(self, self._on_depth)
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
        self.announce_limits(settings, [*Limits.model_fields, "vehicle_radius_m", "passive"])

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self._frames.close()

    def _open_model(self) -> Perception:
        settings = self._settings
        perception = open_perception(settings.model or None, settings.provider)
        harmless = settings.passive or self.get_parameter("use_sim_time").value
        if not harmless and (unfit := unfit_to_fly(perception.card.scores)):
            raise InputError(f"{settings.model}: {unfit}. It runs only passive, or on simulated time")
        return perception

    def _note(self, role: str, message: Any = None, fault: str = "", detail: str = "") -> float:
        """Put an event in the journal, and return its time."""
        key, digest = (0, 0) if message is None else (key_of(message), digest_of(message))
        event = Event(role, self.now_s(), key, fault, detail, digest)
        self._journal.events.append(event)
        return event.now_s

    def _take(self, topic: str, message: Any) -> None:
        with self._lock:
            now_s = self._note(topic, message)
            if event := event_of(topic, now_s, message, self._settings):
                self._stack.take(event)

    def _on_depth(self, message: Image, camera: Camera | None) -> None:
        with self._lock:
            if event := depth_of(self._note("use_depth", message), message, camera, self._settings):
                self._stack.take(event)

    def _on_image(self, message: Image | CompressedImage) -> None:
        with self._lock:
            arrival = arrival_of(self._note("arrive", message), message)
            self._stack.take(arrival)
            self._frames.offer((message, self._stack.sight_for(arrival)))

    def _answer(self, frame: tuple[Image | CompressedImage, Sight]) -> None:
        (message, sight), camera = frame, self._camera.camera
        picture = picture_of(message, camera, self._perception)
        sight = self._stack.look(sight, picture, camera)
        with self._lock:
            if self._stopped:
                return
            own_fault = (sight.fault.name, sight.detail) if sight.fault in _NOT_IN_A_BAG and sight.fault else ()
            now_s = self._note("decide", message, *own_fault)
            answer = self._stack.take(events.FrameSeen(now_s, sight))
            self._latency_s = now_s - sight.time_s
            self._publish(message.header.stamp, answer)
        if not isinstance(picture, str):
            self._display.show(message, self._stack.world_frame, camera, sight, answer.command)

    def _watch(self) -> None:
        with self._lock:
            now_s = self._note("watch")
            if brake := self._stack.take(events.Tick(now_s)):
                self._publish(messages.stamp(now_s), brake)

    def _publish(self, stamp: Any, answer: Answer) -> None:
        command, reason = answer.command, answer.reason
        if not self._settings.passive:
            header = Header(stamp=stamp, frame_id=self._stack.world_frame)
            wanted, state = command.setpoint, self._stack.history.newest
            if wanted and state:
                # The x and y are the vehicle's own, so a consumer that tracks them is not sent to the origin.
                position_m = np.append(state.position_m[:2], wanted.altitude_m)
                self._setpoint.publish(
                    messages.setpoint(
                        header, wanted.acceleration_world_mps2, position_m, wanted.yaw_rad, wanted.climb_mps
                    )
                )
            self._acceleration.publish(messages.acceleration(header, command.acceleration_world_mps2))
        if self._pages.get_subscription_count():
            self._pages.publish(String(data=self._journal.page()))
        faults = ", ".join(answer.fault_names)
        values = {
            "mode": command.mode.value,
            "reason": reason,
            "faults": faults,
            "provider": self._perception.provider,
            "latency_ms": round(1000 * self._latency_s, 1),
        }
        level = ERROR if faults else WARN if answer.notices or reason.startswith("goal refused") else OK
        self.report(level, f"{command.mode.value}: {reason}", values, topic=faults)
