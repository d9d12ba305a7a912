# For scoring, never for training or tuning: pillars and parked cars under a low roof.
size_m: [36, 20]
course_m: 28
room_height_m: 2.5
objects:
  - {class: pillar, shape: box, width_m: 0.5, height_m: 2.5, lattice_m: [5, 6], yaw_deg: 0}
  - {class: car, shape: box, length_m: 1.8, width_m: 4.3, height_m: [1.3, 1.9], one_per_m2: 60, yaw_deg: 0}
