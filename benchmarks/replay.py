"""`synfly replay` as a command, start-up and report included, on 30 Hz bags with 60 Hz odometry."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from synfly_core import Camera
from synfly_core.state import VehicleState
from synfly_io.bags import BagWriter, bag_messages
from synfly_sim import World
from synfly_sim.course import Course
from synfly_sim.simulator import Simulator

CAMERA, VELOCITY = Camera.from_fov(640, 480, 90), np.array([2.0, 0, 0])


def state_at(time_s):
    return VehicleState(time_s, np.array([0, 0, 1.5]) + VELOCITY * time_s, np.eye(3), VELOCITY)


def write_bag(folder, images, jpeg, seconds):
    packed = [cv2.imencode(".jpg", image[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 80))[1].ravel() for image in images]
    with BagWriter(folder) as bag:
        for tick in range(60, 60 + 60 * seconds):
            time_s, index = tick / 60, tick // 2 % len(images)
            bag.write("/odometry", time_s, bag_messages.odometry(state_at(time_s)))
            if tick % 2:
                header = bag_messages.header(time_s - 0.02, "camera")
                bag.write("/camera_info", time_s, bag_messages.camera_info(header, CAMERA))
                compressed = bag_messages.new(
                    "sensor_msgs/CompressedImage", header=header, format="jpeg", data=packed[index]
                )
                bag.write("/image", time_s, compressed if jpeg else bag_messages.image(header, images[index]))


simulator = Simulator(Course(World.load("forest"), camera=CAMERA))
frames = [simulator.picture(state_at(0.25 * step)).image_rgb for step in range(60)]
print("| VGA bag | minutes | times real time | peak memory, MB | report, MB |\n|" + "---|" * 5)
for jpeg, minutes in ((False, 3), (True, 3), (True, 60)):
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name) / "bag").mkdir()
        write_bag(folder, frames, jpeg, 60 * minutes)
        began = time.perf_counter()
        command = [sys.executable, "-m", "synfly", "replay", "--detector", "none", folder, "--out", f"{name}/out"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            peak_kb = 0  # the kernel's own count would include this process's memory before the exec
            while process.poll() is None:
                lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                peak_kb = next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), peak_kb)
                time.sleep(0.05)
        speed, page = 60 * minutes / (time.perf_counter() - began), Path(name, "out/report.html").stat().st_size
        print(
            f"| {'JPEG' if jpeg else 'raw'} | {minutes} | {speed:.1f} | {peak_kb / 1000:.0f} | {page / 1e6:.1f} |",
            flush=True,
        )
