# For scoring, never for training or tuning: a corridor of 2 m with a blind bend to each side.
size_m: [22, 6]
course_m: 16
room_height_m: 2.8
objects:
  - {class: wall, shape: box, length_m: 3, width_m: 4, height_m: 2.8, yaw_deg: 0, at_m: [[5.5, -1], [10.5, 1]]}
