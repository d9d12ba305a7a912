# For scoring, never for training: open steps with no risers, through which the far side shows.
size_m: [30, 30]
course_m: 14
objects:
  - {class: tread, shape: box, length_m: 0.28, width_m: 26, height_m: 0.05, base_m: 0.15, yaw_deg: 0, at_m: [[5, 0]], count: 18, repeat_m: [0.3, 0, 0.19]}
