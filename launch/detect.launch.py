"""The detect node: it finds and tracks other drones, and can give `avoid` one to follow."""

from synfly_ros.runtime.launching import launch_nodes, parameter


def generate_launch_description():
    return launch_nodes(
        ["detect"],
        [
            parameter("detector_model", "A detector's file."),
            parameter("detection_threshold", "The least score. 0 is the model's."),
            parameter("drone_width_m", "Of the other drones, across their propellers: this gives range and velocity."),
            parameter("follow_distance_m", "Follow a drone this far behind. Give avoid the same."),
            parameter("camera_file", "A calibration to use in place of camera_info."),
            parameter("provider", "auto, tensorrt, cuda or cpu."),
        ],
    )
