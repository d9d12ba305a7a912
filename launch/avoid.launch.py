"""The avoid node alone: for a simulator, or a vehicle with its own consumer of `setpoint`."""

from synfly_ros.runtime.launch_arguments import Parameter
from synfly_ros.runtime.launching import launch_nodes


def generate_launch_description():
    return launch_nodes(
        ["avoid"],
        [
            Parameter("passive", "Show everything and command nothing."),
            Parameter("speed_cap_mps", "The highest speed."),
            Parameter("vehicle_radius_m", "From the centre to a propeller's tip."),
            Parameter("follow_distance_m", "As given to detect.launch.py, to follow a drone."),
            Parameter("model", "A model's file, fast or collision."),
            Parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            Parameter("camera_file", "A calibration to use in place of camera_info."),
            Parameter("provider", "auto, tensorrt, cuda or cpu."),
        ],
    )
