# For scoring, never for training or tuning: a hall with a wall across it, and one window of 1.2 m.
size_m: [18, 6]
course_m: 12
room_height_m: 3.2
objects:
  - {class: wall, shape: box, length_m: 0.2, width_m: 3.4, height_m: 3.2, yaw_deg: 0, at_m: [[6, -1.3]]}
  - {class: wall, shape: box, length_m: 0.2, width_m: 1.4, height_m: 3.2, yaw_deg: 0, at_m: [[6, 2.3]]}
  - {class: wall, shape: box, length_m: 0.2, width_m: 1.2, height_m: 1.2, yaw_deg: 0, at_m: [[6, 1]]}
  - {class: wall, shape: box, length_m: 0.2, width_m: 1.2, height_m: 0.8, base_m: 2.4, yaw_deg: 0, at_m: [[6, 1]]}
