"""The baseline over ROS: a plain rclpy node around the paper's network. Its argument is that network's file."""

import sys

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import AccelStamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rivals import in_onnxruntime, safest
from sensor_msgs.msg import CompressedImage, Image


class Plain(Node):
    def __init__(self):
        super().__init__("plain")
        self.run, self.velocity = in_onnxruntime(sys.argv[1]), (0.0, 0.0)
        self.commands = self.create_publisher(AccelStamped, "cmd_accel", 10)
        # Reliable, rclpy's default: as best effort it loses large frames on the default transport.
        self.create_subscription(Image, "image", self.on_image, 1)
        self.create_subscription(CompressedImage, "image/compressed", self.on_jpeg, 1)
        self.create_subscription(Odometry, "odometry", self.on_odometry, qos_profile_sensor_data)

    def on_odometry(self, message):
        self.velocity = message.twist.twist.linear.x, message.twist.twist.linear.y

    def on_image(self, message):
        self.answer(message, np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3))

    def on_jpeg(self, message):
        self.answer(message, cv2.imdecode(np.frombuffer(message.data, np.uint8), cv2.IMREAD_COLOR))

    def answer(self, message, image):
        command, index = AccelStamped(header=message.header), safest(self.run, image, self.velocity)
        command.accel.linear.x, command.accel.linear.y = (0.4 * (step - 5) for step in divmod(index, 11))
        self.commands.publish(command)


cv2.setNumThreads(1)
rclpy.init()
try:
    rclpy.spin(Plain())
except ExternalShutdownException:
    sys.exit()
