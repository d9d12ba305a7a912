# Every parameter of every node, at its default. Copy this file, and pass it as params_file:=.
# A launch argument of the same name overrides it. What you set here overrides a launch file's own defaults, so the
# lines that would do that are commented out.
/**:
  ros__parameters:
    # passive: false                      # true shows everything and commands nothing; vehicle.launch.py has true
    # speed_cap_mps: 3.5                  # at most the model's own; vehicle.launch.py has 1.5
    # vehicle_radius_m: 0.2               # from the centre to a propeller's tip; vehicle.launch.py needs yours

    # avoid and autopilot
    max_acceleration_mps2: 3.0            # the model `fast` needs 7.5
    brake_mps2: 2.0                       # and 5.0
    timeout_s: 0.25                       # images, odometry, inference or avoid silent or late by this much: brake
    floor_below_m: 0.15                   # how far under the altitude of the hand-over the vehicle may go
    ceiling_above_m: 0.5                  # and how far over it
    twist_frame: auto                     # of odometry's velocity: body, world, or auto by its child_frame_id

    # avoid, detect and segment
    provider: auto                        # tensorrt, cuda, cpu, or auto for the first of them that starts
    camera_file: ""                       # a ROS, Kalibr or OpenCV calibration; empty uses camera_info
    rectified: false                      # true if images are already undistorted; a topic named *_rect always is
    camera_position_m: [0.0, 0.0, 0.0]    # forward, left and up from the vehicle's centre; write the decimal points
    camera_rpy_deg: [0.0, 0.0, 0.0]       # 0 looks forward; a positive pitch looks down
    follow_distance_m: 0.0                # above 0, detect sends avoid goals this far behind a drone

    # avoid
    model: ""                             # a model's file, fast or collision; empty is range, the shipped default
    use_depth: false                      # true joins the depth topic's readings to what motion measures
    depth_pose: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]  # from the colour camera: m forward, left, up; degrees roll, pitch, yaw
    flying_height_m: 1.5                  # above the ground; only a one-frame model, such as collision, depends on it
    climb: true                           # false stays level, whatever the goal's z
    arrival_m: 0.5                        # this near the goal, stop and hold

    # detect
    detector_model: ""                    # a detector's file; empty is the shipped one
    detection_threshold: 0.0              # the least score; 0 is the model's own
    drone_width_m: 0.0                    # of other drones, across their propellers; 0 gives no range or velocity

    # segment
    segmenter_model: ""                   # a segmenter's file; empty is the shipped one of the warehouse

    # autopilot
    link: "udpin:127.0.0.1:14540"         # or a serial port, udpout:HOST:PORT, or px4_msgs
    baud: 921600
    odometry_source: controller           # or estimator, if another node publishes odometry
    # fence_radius_m: 0.0                 # around the place of the first engagement; 0 is none; vehicle.launch.py has 50
    px4_namespace: /fmu                   # for px4_msgs
    px4_offboard_loss_s: 0.0              # for px4_msgs, which cannot read COM_OF_LOSS_T: state its value here

    # sim
    world: forest
    seed: 0
    style: randomised                     # or crude, or unseen
    image_size: [320, 240]
    gazebo: false                         # true flies in Gazebo, and needs use_sim_time
    window: false                         # Gazebo's
    real_time_factor: 1.0                 # the most that Gazebo runs at
    start: ""                             # "X,Y,Z" and
    goal: ""                              # "X,Y", if world is an SDF file
    # out: ""                             # a folder for the report of sitl.launch.py
    # stand_in: ""                        # px4 or ardupilot: take MAVLink from autopilot in place of setpoint
    stand_in_port: 24540                  # on 127.0.0.1
    estimator_yaw_deg: 70.0               # with a stand-in and odometry_source estimator: that estimator's world
    estimator_origin_m: [3.0, -4.0, 0.8]

    # gazebo_camera
    gz_image_topic: /camera               # in the Gazebo that you run yourself
    gz_fov_deg: 90.0                      # that camera's horizontal_fov
