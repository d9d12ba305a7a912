"""The detect node: it finds and tracks other drones, and can give `avoid` one to follow."""

from synfly_ros.runtime.launch_arguments import Parameter
from synfly_ros.runtime.launching import launch_nodes


def generate_launch_description():
    return launch_nodes(
        ["detect"],
        [
            Parameter("detector_model", "A detector's file."),
            Parameter("detection_threshold", "The least score. 0 is the model's."),
            Parameter("drone_width_m", "Of the other drones, across their propellers: this gives range and velocity."),
            Parameter("follow_distance_m", "Follow a drone this far behind. Give avoid the same."),
            Parameter("camera_file", "A calibration to use in place of camera_info."),
            Parameter("provider", "auto, tensorrt, cuda or cpu."),
        ],
    )
