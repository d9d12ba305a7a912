"""One course in Gazebo, flown by the unchanged avoid and autopilot nodes on simulated time."""

from synfly_ros.runtime.launch_arguments import Parameter
from synfly_ros.runtime.launching import launch_simulation


def generate_launch_description():
    return launch_simulation(
        [
            Parameter("world", "forest, warehouse, courtyard, a YAML file or an SDF file."),
            Parameter("seed", "Which course."),
            Parameter("start", "X,Y,Z in an SDF world."),
            Parameter("goal", "X,Y in an SDF world."),
            Parameter("window", "Show Gazebo's window."),
            Parameter("speed_cap_mps", "The highest speed."),
            Parameter("model", "A model's file, fast or collision."),
            Parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            Parameter("stand_in", "Whose rules the stand-in controller follows: px4 or ardupilot.", default="px4"),
            Parameter("out", "A folder for the report. By default it goes beside the launch's log."),
            Parameter("link", "Your own PX4 or ArduPilot simulator, in place of our Gazebo. This is untried."),
            Parameter("gz_image_topic", "With link: the Gazebo topic of its vehicle's camera."),
            Parameter("gz_fov_deg", "With link: that camera's horizontal field of view."),
        ]
    )
