"""The `avoid` node: wiring around the avoider.

Images are decoded and looked at in a thread of their own, so the timer can brake while a network hangs.
"""

import threading
from dataclasses import replace
from typing import Any

from geometry_msgs.msg import AccelStamped, PoseStamped
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import CompressedImage, Image, Imu
from std_msgs.msg import Bool, Header
from trajectory_msgs.msg import MultiDOFJointTrajectory

from genesis_perception import Avoider, CollisionPredictor
from genesis_perception.predictor import Perception
from motion_primitives import Command, Fault, Sight
from synfly_io.image_messages import rgb_from_message
from synfly_io.motion_messages import frame_of, state_from_odometry, time_of, vector_of
from synfly_ros.avoid_display import AvoidDisplay
from synfly_ros.camera_input import CameraInput
from synfly_ros.goal_input import GoalInput
from synfly_ros.messages import setpoint_message, stamp, vector
from synfly_ros.newest import NewestOnly
from synfly_ros.node import ERROR, OK, RELIABLE, STREAM, WARN, SynflyNode
from synfly_ros.parameters import AvoidParameters

_WATCH_PERIOD_S = 0.02


class AvoidNode(SynflyNode):
    def __init__(self, perception: Perception | None = None, **options: Any) -> None:
        super().__init__("avoid", **options)
        self._settings = settings = self.read_parameters(AvoidParameters)
        perception = perception or CollisionPredictor.load(settings.model or None, settings.provider)
        perception.settings.check_height(settings.flying_height_m)
        self._avoider = Avoider(perception, settings, settings)
        self._pilot, self._goals = self._avoider.pilot, GoalInput(self._avoider.pilot)
        self._lock = threading.Lock()  # around the pilot, and around publishing so that commands keep their order
        self._latency_s, self._stopped = 0.0, False

        self._acceleration = self.create_publisher(AccelStamped, "cmd_accel", RELIABLE)
        self._setpoint = self.create_publisher(MultiDOFJointTrajectory, "setpoint", RELIABLE)
        self._display = AvoidDisplay(self, self._avoider)
        self._camera = CameraInput(self, settings.camera_file, settings.rectified, self._on_image)
        self._frames = NewestOnly(self._answer)
        self.create_subscription(Odometry, "odometry", self._on_odometry, STREAM)
        self.create_subscription(Imu, "imu", self._on_imu, STREAM)
        if not settings.passive:  # a passive node shows what it would do, whoever is flying
            self.create_subscription(Bool, "engaged", self._on_engaged, STREAM)
        for qos in (STREAM, RELIABLE):  # a goal is sent once, so take it reliably from publishers that offer that
            self.create_subscription(PoseStamped, "goal_pose", self._on_goal, qos)
            self.create_subscription(Path, "path", self._on_goal, qos)
        self.every(_WATCH_PERIOD_S, self._watch)
        passive = "; passive, so it commands nothing" if settings.passive else ""
        self.get_logger().info(f"provider {perception.provider}, cap {settings.speed_cap_mps:g} m/s{passive}")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self._frames.close()

    def _on_odometry(self, message: Odometry) -> None:
        with self._lock:
            now_s = self.now_s()
            self._pilot.observe_odometry(now_s, state_from_odometry(message, now_s, self._settings.twist_frame))
            self._goals.on_world_frame(now_s, frame_of(message))

    def _on_imu(self, message: Imu) -> None:
        if message.linear_acceleration_covariance[0] != -1:  # which marks a reading that is not there
            with self._lock:
                self._pilot.history.add_imu(time_of(message, self.now_s()), vector_of(message.linear_acceleration))

    def _on_engaged(self, message: Bool) -> None:
        with self._lock:
            self._goals.on_engaged(self.now_s(), message.data)

    def _on_goal(self, message: PoseStamped | Path) -> None:
        with self._lock:
            self._goals.on_goal(self.now_s(), message)

    def _on_image(self, message: Image | CompressedImage) -> None:
        with self._lock:
            now_s = self.now_s()
            self._frames.offer((message, self._avoider.arrive(now_s, time_of(message, now_s))))

    def _answer(self, frame: tuple[Image | CompressedImage, Sight]) -> None:
        message, sight = frame
        image = camera = None
        try:
            image = rgb_from_message(message)
            camera = self._camera.camera()
            sight = self._avoider.look(sight, image, camera)
        except Exception as error:  # this thread must outlive any frame
            sight = replace(
                sight, fault=Fault.IMAGE_UNDECODABLE if image is None else Fault.UNCALIBRATED, detail=str(error)
            )
        with self._lock:
            if self._stopped:
                return
            now_s = self.now_s()
            command, self._latency_s = self._pilot.decide(now_s, sight), now_s - sight.time_s
            self._publish(now_s, message.header.stamp, command)
        if image is not None:
            self._display.show(message.header, self._goals.world_frame or "", image, camera, sight, command)

    def _watch(self) -> None:
        with self._lock:
            now_s = self.now_s()
            if brake := self._pilot.watch(now_s):
                self._publish(now_s, stamp(now_s), brake)

    def _publish(self, now_s: float, time: Any, command: Command) -> None:
        if not self._settings.passive:
            header = Header(stamp=time, frame_id=self._goals.world_frame or "")
            acceleration = AccelStamped(header=header)
            if command.setpoint and self._pilot.history.newest:
                self._setpoint.publish(setpoint_message(header, command.setpoint, self._pilot.history.newest))
                acceleration.accel.linear = vector(command.setpoint.acceleration_world_mps2)
            self._acceleration.publish(acceleration)
        faults = self._pilot.faults(now_s)
        names = ", ".join(fault.name.lower() for fault, _ in faults)
        reason = "; ".join(fault.explained(detail) for fault, detail in faults) or command.reason
        values = {
            "mode": command.mode.value,
            "reason": reason,
            "faults": names,
            "passive": self._settings.passive,
            "provider": self._avoider.perception.provider,
            "latency_ms": round(1000 * self._latency_s, 1),
        }
        level = ERROR if faults else WARN if reason.startswith("goal refused") else OK
        self.report(level, f"{command.mode.value}: {reason}", values, topic=names)
