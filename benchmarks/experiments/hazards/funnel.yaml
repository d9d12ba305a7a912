# For scoring, never for training: two walls that close in at a glancing angle, to a gap narrower than the vehicle.
size_m: [40, 30]
course_m: 20
objects:
  - {class: wall, shape: box, length_m: 13, width_m: 0.2, height_m: 4, yaw_deg: -14, at_m: [[8, 1.8]]}
  - {class: wall, shape: box, length_m: 13, width_m: 0.2, height_m: 4, yaw_deg: 14, at_m: [[8, -1.8]]}
