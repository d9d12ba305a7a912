# For scoring, never for training or tuning: trees, and people who walk across the course both ways.
size_m: [44, 40]
course_m: 30
objects:
  - {class: trunk, shape: cylinder, width_m: [0.3, 0.5], height_m: 5, one_per_m2: 90}
  - {class: person, shape: cylinder, width_m: 0.45, height_m: 1.8, at_m: [[[10, 14], [-9, -4]]], velocity_mps: [0, [1, 1.5]]}
  - {class: person, shape: cylinder, width_m: 0.45, height_m: 1.8, at_m: [[[20, 24], [8, 15]]], velocity_mps: [0, [-1.5, -1]]}
