"""The avoid and autopilot nodes, for a real vehicle. It starts passive and slow."""

from synfly_ros.runtime.launching import launch_nodes, parameter


def generate_launch_description():
    return launch_nodes(
        ["avoid", "autopilot"],
        [
            parameter("vehicle_radius_m", "From the centre to a propeller's tip.", default=None),
            parameter("passive", "Show everything and command nothing.", default="true"),
            parameter("speed_cap_mps", "The highest speed.", default="1.5"),
            parameter("link", "A serial port, udpin:HOST:PORT, udpout:HOST:PORT or px4_msgs."),
            parameter("odometry_source", "controller, or estimator if another node publishes odometry."),
            parameter("follow_distance_m", "As given to detect.launch.py, to follow a drone."),
            parameter("model", "A model's file, fast or collision."),
            parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            parameter("camera_file", "A calibration to use in place of camera_info."),
            parameter("provider", "auto, tensorrt, cuda or cpu."),
        ],
    )
