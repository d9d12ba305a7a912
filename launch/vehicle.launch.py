"""The avoid and autopilot nodes, for a real vehicle. It starts passive, slow and fenced."""

from synfly_ros.runtime.launch_arguments import Parameter
from synfly_ros.runtime.launching import launch_nodes


def generate_launch_description():
    return launch_nodes(
        ["avoid", "autopilot"],
        [
            Parameter("vehicle_radius_m", "From the centre to a propeller's tip.", default=None),
            Parameter("passive", "Show everything and command nothing.", default="true"),
            Parameter("speed_cap_mps", "The highest speed.", default="1.5"),
            Parameter("fence_radius_m", "Around the place of the first engagement. 0 is no fence.", default="50"),
            Parameter("link", "A serial port, udpin:HOST:PORT, udpout:HOST:PORT or px4_msgs."),
            Parameter("odometry_source", "controller, or estimator if another node publishes odometry."),
            Parameter("follow_distance_m", "As given to detect.launch.py, to follow a drone."),
            Parameter("model", "A model's file, fast or collision."),
            Parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            Parameter("camera_file", "A calibration to use in place of camera_info."),
            Parameter("provider", "auto, tensorrt, cuda or cpu."),
        ],
    )
