"""An hour of 30 Hz QVGA frames and 60 Hz odometry through the `avoid` node, on simulated time, watching its memory."""

import time
from pathlib import Path

import numpy as np
from geometry_msgs.msg import AccelStamped, PoseStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from scenes import photograph
from sensor_msgs.msg import CameraInfo, Image

from synfly_core import Camera
from synfly_core.processes import child, python
from synfly_core.state import VehicleState
from synfly_io.journal import key_of
from synfly_ros.harness.local_graph import isolate, private_arguments
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import SynflyNode, ros_context, spinning
from synfly_sim import Style, World

CAMERA, VELOCITY, MINUTES = Camera.from_fov(320, 240, 90), np.array([2.0, 0, 0]), 60
TOPICS = {"/clock": Clock, "odometry": Odometry, "camera_info": CameraInfo, "goal_pose": PoseStamped, "image": Image}

isolate()
arguments = [*private_arguments(), "-p", "use_sim_time:=true", "--log-level", "error"]
images = [
    messages.image(
        messages.header(0, ""), photograph(World.load("forest"), CAMERA, style=Style.RANDOMISED, seed=seed)[0]
    )
    for seed in range(8)
]
with child(python("synfly", "node", "avoid", *arguments)) as avoid, ros_context(arguments):
    node, answered, taken_ms = SynflyNode("soak"), [0], []
    out = {topic: node.create_publisher(kind, topic, 2) for topic, kind in TOPICS.items()}
    node.create_subscription(AccelStamped, "cmd_accel", lambda command: answered.__setitem__(0, key_of(command)), 10)
    print("| minute | memory, MB | image to command p50, ms | p99, ms |\n|" + "---|" * 4)
    with spinning(node) as spin:
        for frame in range(1, 1800 * MINUTES + 1):
            now_s, image = 10 + frame / 30, images[frame % len(images)]
            out["/clock"].publish(Clock(clock=messages.stamp(now_s)))
            for time_s in (now_s - 1 / 60, now_s):
                out["odometry"].publish(messages.odometry(VehicleState(time_s, VELOCITY * time_s, np.eye(3), VELOCITY)))
            if frame % 30 == 0:
                out["camera_info"].publish(messages.camera_info(image.header, CAMERA))
                out["goal_pose"].publish(messages.pose(messages.header(now_s, "odom"), np.array([1e5, 0, 0])))
            image.header.stamp, began = messages.stamp(now_s - 0.01), time.perf_counter()
            out["image"].publish(image)
            while answered[0] != key_of(image) and time.perf_counter() - began < 0.2:
                spin()
            taken_ms.append(1000 * (time.perf_counter() - began))
            if frame in (1800, 18_000, 1800 * MINUTES):
                memory_mb = int(Path(f"/proc/{avoid.pid}/statm").read_text().split()[1]) * 4096 / 1e6
                print(
                    "| {} | {:.1f} | {:.1f} | {:.1f} |".format(
                        frame // 1800, memory_mb, *np.percentile(taken_ms, (50, 99))
                    ),
                    flush=True,
                )
                taken_ms.clear()
