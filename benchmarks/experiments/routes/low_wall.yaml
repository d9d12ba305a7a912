# For scoring, never for training: a wall with no way round or under, whose top is half a metre over the flying height.
size_m: [30, 60]
course_m: 16
objects:
  - {class: wall, shape: box, length_m: 0.3, width_m: 60, height_m: 2, yaw_deg: 0, at_m: [[8, 0]]}
