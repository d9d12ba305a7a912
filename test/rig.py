"""A vehicle's topics on real rclpy, with a clock of its own so that a busy computer fails no test."""

import time
from collections import defaultdict

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import AccelStamped, PoseStamped
from nav_msgs.msg import Odometry, Path
from rosgraph_msgs.msg import Clock
from scenes import world_with
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu
from std_msgs.msg import Bool, Header
from trajectory_msgs.msg import MultiDOFJointTrajectory

from synfly_core import Camera
from synfly_core.frames import yaw_rotation
from synfly_core.state import VehicleState
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import RELIABLE, SynflyNode
from synfly_sim import Style
from synfly_sim.look import draw_look
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene

CAMERA, STEP_S, AGE_S = Camera.from_fov(160, 120, 90), 1 / 30, 0.011
SENT = {
    "/clock": Clock,
    "image": Image,
    "image/compressed": CompressedImage,
    "camera_info": CameraInfo,
    "odometry": Odometry,
    "imu": Imu,
    "goal_pose": PoseStamped,
    "path": Path,
    "engaged": Bool,
    "depth": Image,
    "depth/camera_info": CameraInfo,
}
HEARD = {
    "cmd_accel": AccelStamped,
    "setpoint": MultiDOFJointTrajectory,
    "collision_probability": Image,
    "/diagnostics": DiagnosticArray,
}


class Rig(SynflyNode):
    """It cruises along its yaw through open space. `spoil` may change each step's messages before they go."""

    def __init__(self, qos=RELIABLE):
        super().__init__("rig")
        self.time_s, self.yaw, self.speed, self.position = 1000.0, 0.0, 2.0, np.array([0, 0, 1.5])
        self.spin, self.spoil = None, lambda sent: None
        self.out = {topic: self.create_publisher(kind, topic, qos) for topic, kind in SENT.items()}
        self.heard = defaultdict(list)
        for topic, kind in HEARD.items():
            self.listen(topic, kind)
        self._rng = np.random.default_rng(0)
        scene = build_scene(world_with(), self._rng)
        self._renderer, self._look = Renderer(scene), draw_look(scene, Style.RANDOMISED, self._rng)

    def listen(self, topic, kind):
        self.create_subscription(kind, topic, lambda message: self.heard[topic].append(message), RELIABLE)

    def header(self, frame="odom", age_s=0.0):
        return Header(stamp=messages.stamp(self.time_s - age_s), frame_id=frame)

    def goal(self, x=500.0, y=0.0, **header):
        goal = PoseStamped(header=self.header(**header))
        goal.pose.position.x, goal.pose.position.y = x, y
        return goal

    def step(self):
        self.time_s += STEP_S
        velocity = yaw_rotation(self.yaw)[:, 0] * self.speed
        self.position = self.position + velocity * STEP_S
        self.shot = self._renderer.shoot(CAMERA, self.position - velocity * AGE_S, yaw_rotation(self.yaw))
        image = self._renderer.colour(self.shot, self._look, self._rng)
        sent = {
            "/clock": Clock(clock=messages.stamp(self.time_s)),
            "odometry": messages.odometry(VehicleState(self.time_s, self.position, yaw_rotation(self.yaw), velocity)),
            "camera_info": messages.camera_info(self.header(), CAMERA),
            "image": messages.image(self.header("camera", age_s=AGE_S), image),
        }
        self.spoil(sent)
        for topic, message in sent.items():
            self.out[topic].publish(message)
            self._spin_for(0.004)
        self._spin_for(0.012)

    def until(self, condition, patience_s=30):
        deadline = time.monotonic() + patience_s
        while not condition():
            assert time.monotonic() < deadline, self.status
            self.step()

    def until_status(self, words):
        self.heard["/diagnostics"].clear()
        self.until(lambda: words in self.status)

    def until_flying(self):
        """Discovery takes a moment, so the goal is offered until it is taken."""
        self.heard["/diagnostics"].clear()
        self.until(
            lambda: (
                self.out["goal_pose"].publish(self.goal(*(500 * yaw_rotation(self.yaw)[:2, 0])))
                or "flying" in self.status
            )
        )

    def next(self, topic):
        self.heard[topic].clear()
        self.until(lambda: len(self.heard[topic]) > 2)
        return self.heard[topic][-1]

    def speeding_up(self):
        """The first such command. The pilot is slow until it has measured the way."""

        def is_hard(command):
            return (command.accel.linear.x, command.accel.linear.y) @ yaw_rotation(self.yaw)[:2, 0] > 1.0

        self.heard["cmd_accel"].clear()
        self.until(lambda: self.heard["cmd_accel"] and is_hard(self.heard["cmd_accel"][-1]))
        return self.heard["cmd_accel"][-1]

    @property
    def status(self):
        return "".join(message.status[0].message for message in self.heard["/diagnostics"][-1:])

    def _spin_for(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.spin()
