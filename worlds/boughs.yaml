# For training, not for flying: thin branches, rods and cables within reach, against a busy background.
size_m: [30, 26]
course_m: 12
view_within_m: [[-2, 14], [-7, 7]]
view_clearance_m: [0.3, 1.0]
objects:
  - class: tree
    shape: cylinder
    width_m: [0.08, 0.4]
    height_m: [1.8, 4]
    lean_deg: [0, 8]
    one_per_m2: [7, 22]
    chance: 0.85
    parts:
      - {class: bough, shape: cylinder, width_m: [0.025, 0.11], height_m: [0.8, 2.4], base_m: [0.7, 1.9], lean_deg: [50, 100], count: 4}
      - {class: crown, shape: sphere, width_m: [0.8, 2.4], base_m: [1.7, 2.8]}
  - {class: rod, shape: cylinder, width_m: [0.025, 0.09], height_m: [1, 5], base_m: [0.7, 2.1], lean_deg: [60, 110], one_per_m2: [5, 20], chance: 0.35}
  - {class: shed, shape: box, length_m: [2, 6], width_m: [2, 6], height_m: [2, 7], one_per_m2: [100, 300], chance: 0.2}
