# For scoring, never for training: the goal is inside four walls that are too high to cross.
size_m: [30, 30]
course_m: 10
objects:
  - {class: wall, shape: box, length_m: 0.2, width_m: 4, height_m: 7, yaw_deg: 0, at_m: [[8, 0], [12, 0]]}
  - {class: wall, shape: box, length_m: 4, width_m: 0.2, height_m: 7, yaw_deg: 0, at_m: [[10, 2], [10, -2]]}
