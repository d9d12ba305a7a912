"""The Crazyflie flight in `mononav_hallway`, as a bag. It has no times, so its poses are spaced for 0.5 m/s."""

import numpy as np

from synfly_core import Camera
from synfly_core.frames import CAMERA_FROM_OPTICAL, rotation_from_quaternion
from synfly_core.state import VehicleState
from synfly_io.bags import BagWriter, bag_messages


def write_hallway_bag(data, folder):
    source = data / "unlabelled/mononav_hallway"
    camera, poses = Camera.load(source / "camera.yaml"), np.loadtxt(source / "poses.txt")
    positions = poses[:, 1:4] @ CAMERA_FROM_OPTICAL.T  # its world has the optical axes
    step_s = min(np.median(np.linalg.norm(np.diff(positions, axis=0), axis=1)) / 0.5, 0.2)
    with BagWriter(folder) as bag:
        for index, (position, velocity, pose) in enumerate(
            zip(positions, np.gradient(positions, step_s, axis=0), poses, strict=True)
        ):
            time_s, rotation = (
                100 + step_s * index,
                CAMERA_FROM_OPTICAL @ rotation_from_quaternion(*pose[4:]) @ CAMERA_FROM_OPTICAL.T,
            )
            header, jpeg = (
                bag_messages.header(time_s, "camera"),
                np.fromfile(source / f"images/{index:06d}.jpg", np.uint8),
            )
            bag.write("/odometry", time_s, bag_messages.odometry(VehicleState(time_s, position, rotation, velocity)))
            bag.write("/camera/camera_info", time_s, bag_messages.camera_info(header, camera))
            bag.write(
                "/camera/image/compressed",
                time_s,
                bag_messages.new("sensor_msgs/CompressedImage", header=header, format="jpeg", data=jpeg),
            )
    return folder
