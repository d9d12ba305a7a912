"""The live avoid node against `ros2 bag play`, to watch a recording in RViz. `synfly replay` scores one without ROS."""

from synfly_ros.runtime.launch_arguments import Parameter
from synfly_ros.runtime.launching import launch_playback


def generate_launch_description():
    return launch_playback(
        [
            Parameter("bag", "The recording.", default=None),
            Parameter("rate", "How fast to play it.", default="1.0"),
            Parameter("passive", "Show everything and command nothing.", default="true"),
            Parameter("model", "A model's file, fast or collision."),
            Parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            Parameter("camera_file", "A calibration to use in place of camera_info."),
        ]
    )
