"""The live avoid node against `ros2 bag play`, to watch a recording in RViz. `synfly replay` scores one without ROS."""

from synfly_ros.runtime.launching import launch_playback, parameter


def generate_launch_description():
    return launch_playback(
        [
            parameter("bag", "The recording.", default=None),
            parameter("rate", "How fast to play it.", default="1.0"),
            parameter("passive", "Show everything and command nothing.", default="true"),
            parameter("model", "A model's file, fast or collision."),
            parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            parameter("camera_file", "A calibration to use in place of camera_info."),
        ]
    )
