"""One course in Gazebo, flown by the unchanged avoid and autopilot nodes on simulated time."""

from synfly_ros.runtime.launching import launch_simulation, parameter


def generate_launch_description():
    return launch_simulation(
        [
            parameter("world", "forest, warehouse, courtyard, a YAML file or an SDF file."),
            parameter("seed", "Which course."),
            parameter("start", "X,Y,Z in an SDF world."),
            parameter("goal", "X,Y in an SDF world."),
            parameter("window", "Show Gazebo's window."),
            parameter("speed_cap_mps", "The highest speed."),
            parameter("model", "A model's file, fast or collision."),
            parameter("use_depth", "Join a depth camera's readings to what motion measures."),
            parameter("stand_in", "Whose rules the stand-in controller follows: px4 or ardupilot.", default="px4"),
            parameter("out", "A folder for the report. By default it goes beside the launch's log."),
            parameter("link", "Your own PX4 or ArduPilot simulator, in place of our Gazebo. This is untried."),
            parameter("gz_image_topic", "With link: the Gazebo topic of its vehicle's camera."),
            parameter("gz_fov_deg", "With link: that camera's horizontal field of view."),
        ]
    )
