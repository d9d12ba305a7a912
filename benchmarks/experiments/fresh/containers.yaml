# For scoring, never for training or tuning: a yard of shipping containers, some stacked.
size_m: [50, 30]
course_m: 36
objects:
  - {class: container, shape: box, length_m: 6, width_m: 2.4, height_m: [2.6, 5.2], one_per_m2: 110, within_m: [[7, 29], [-15, 15]]}
