# For scoring, never for training or tuning: three hedges with no way round, each a little over the flying height.
size_m: [40, 60]
course_m: 28
objects:
  - {class: hedge, shape: box, length_m: 1, width_m: 60, height_m: [1.5, 2.3], yaw_deg: [-10, 10], at_m: [[7, 0], [14, 0], [21, 0]]}
