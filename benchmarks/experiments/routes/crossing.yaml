# For scoring, never for training: a person who crosses at 1.4 m/s, timed to meet a vehicle that flies straight.
size_m: [40, 30]
course_m: 25
objects:
  - {class: person, shape: cylinder, width_m: 0.45, height_m: 1.8, at_m: [[14, [-8.2, -7.2]]], velocity_mps: [0, 1.4]}
