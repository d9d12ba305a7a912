# For scoring, never for training: a U of walls, 8 m deep and too high to cross, that opens towards the start.
size_m: [40, 30]
course_m: 22
objects:
  - {class: wall, shape: box, length_m: 0.2, width_m: 6, height_m: 7, yaw_deg: 0, at_m: [[14, 0]]}
  - {class: wall, shape: box, length_m: 8, width_m: 0.2, height_m: 7, yaw_deg: 0, at_m: [[10, 3], [10, -3]]}
