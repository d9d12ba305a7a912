# For scoring, never for training or tuning: upright poles with rails between some of them.
size_m: [30, 16]
course_m: 18
objects:
  - class: pole
    shape: cylinder
    width_m: 0.1
    height_m: 6
    lattice_m: 2.5
    yaw_deg: 0
    within_m: [[5, 13], [-8, 8]]
    parts: [{class: rail, shape: box, length_m: 0.1, width_m: 2.5, height_m: 0.1, base_m: [0.8, 3.5], offset_m: [0, 1.25]}]
