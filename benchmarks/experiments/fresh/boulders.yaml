# For scoring, never for training or tuning: boulders that stand about as high as the flight.
size_m: [44, 24]
course_m: 30
objects:
  - {class: rock, shape: sphere, width_m: [1.5, 4], base_m: [-0.8, -0.3], one_per_m2: 30}
