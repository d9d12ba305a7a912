"""The avoid node alone: for a simulator, or a vehicle with its own consumer of `setpoint`."""

from synfly_ros.runtime.launching import launch_nodes, parameter


def generate_launch_description():
    return launch_nodes(
        ["avoid"],
        [
            parameter("passive", "Show everything and command nothing."),
            parameter("speed_cap_mps", "The highest speed."),
            parameter("vehicle_radius_m", "From the centre to a propeller's tip."),
            parameter("follow_distance_m", "As given to detect.launch.py, to follow a drone."),
            parameter("model", "A model's file, fast or collision."),
            parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            parameter("camera_file", "A calibration to use in place of camera_info."),
            parameter("provider", "auto, tensorrt, cuda or cpu."),
        ],
    )
