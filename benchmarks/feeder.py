"""A vehicle's topics for `over_ros.py`: 30 Hz images and 60 Hz odometry. It prints what it measured, as JSON.

Arguments: the frames' .npy file, `raw` or `jpeg`, the seconds to measure, the node's process id, the topic that
answers, and ROS arguments.
"""

import json
import sys
import time
from itertools import count

import cv2
import numpy as np
import psutil
from geometry_msgs.msg import AccelStamped, PoseArray, PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from timing import peak_mb

from synfly_core import Camera
from synfly_core.frames import rotation_from_rpy
from synfly_core.state import VehicleState
from synfly_io.journal import key_of
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import SynflyNode, ros_context, spinning

VELOCITY, TILT, WARM_UP_FRAMES = np.array([2.0, 0, 0]), rotation_from_rpy(0.02, 0.05, 0), 45
ANSWERS = {"cmd_accel": AccelStamped, "mav_poses": PoseArray, "segmentation": Image}
path, form, seconds, pid, answer, *arguments = sys.argv[1:]
frames, process = np.load(path), psutil.Process(int(pid))
camera = Camera.from_fov(frames.shape[2], frames.shape[1], 90)
images = [
    messages.image(messages.header(0, "camera"), frame)
    if form == "raw"
    else CompressedImage(format="jpeg", data=cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes())
    for frame in frames
]

with ros_context(arguments):
    node, sent_s, taken_ms = SynflyNode("feeder"), {}, []
    pictures = node.create_publisher(type(images[0]), "image" if form == "raw" else "image/compressed", 2)
    topics = {"odometry": Odometry, "camera_info": CameraInfo, "goal_pose": PoseStamped}
    out = {topic: node.create_publisher(kind, topic, 2) for topic, kind in topics.items()}

    def on_answer(message):
        if began_s := sent_s.pop(key_of(message), None):
            taken_ms.append(1000 * (time.perf_counter() - began_s))

    node.create_subscription(ANSWERS[answer], answer, on_answer, 10)
    ticks, first_s, marks = count(), node.now_s(), []

    def tick():
        step, now_s = next(ticks), node.now_s()
        state = VehicleState(now_s, VELOCITY * (now_s - first_s), TILT, VELOCITY)
        out["odometry"].publish(messages.odometry(state))
        if step % 60 == 0:
            out["goal_pose"].publish(messages.pose(messages.header(now_s, "odom"), np.array([1e4, 0, 0])))

    def shoot():
        image = images[len(marks) % len(images)]
        image.header.stamp = messages.stamp(node.now_s() - 0.02)
        marks.append(time.perf_counter())
        sent_s[key_of(image)] = marks[-1]
        pictures.publish(image)
        out["camera_info"].publish(info)

    info = messages.camera_info(images[0].header, camera)
    node.every(1 / 60, tick)
    node.every(1 / 29.97, shoot)  # so that images meet odometry at every phase
    with spinning(node) as spin:
        while len(taken_ms) < WARM_UP_FRAMES and len(marks) < 600:
            spin()
        for kept in (sent_s, taken_ms, marks):
            kept.clear()
        cpu_s, began_s = sum(process.cpu_times()[:2]), time.perf_counter()
        while len(marks) <= 30 * float(seconds):
            spin()
        cpu_share = (sum(process.cpu_times()[:2]) - cpu_s) / (time.perf_counter() - began_s)
print(json.dumps({"ms": taken_ms, "sent": len(marks) - 1, "cpu": cpu_share, "mb": peak_mb(process.pid)}))
