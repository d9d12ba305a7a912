# For training, not for flying: things that are thin, or repeat.
size_m: [36, 28]
course_m: 16
objects:
  - &paling
    class: paling
    shape: cylinder
    width_m: [0.012, 0.06]
    height_m: [1.3, 3.5]
    count: 70
    repeat_m: [0, [0.07, 0.3], 0]
    one_per_m2: [200, 500]
    chance: 0.3
  - {<<: *paling, yaw_deg: 0, width_m: [0.012, 0.035], count: 100, one_per_m2: [250, 600], chance: 0.3}
  - {<<: *paling, shape: box, length_m: [0.02, 0.1], width_m: [0.04, 0.2], count: 30, repeat_m: [0, [0.2, 0.6], 0], chance: 0.2}
  - {class: rail, shape: box, length_m: 0.04, width_m: [3, 16], height_m: [0.02, 0.12], base_m: [0.2, 0.8], count: 6, repeat_m: [0, 0, [0.12, 0.5]], one_per_m2: [150, 400], chance: 0.2}
  - {class: pole, shape: cylinder, width_m: [0.03, 0.15], height_m: [1.5, 6], lean_deg: [0, 12], one_per_m2: [8, 60], chance: 0.25}
  - {class: stick, shape: cylinder, width_m: [0.025, 0.12], height_m: [0.8, 4], base_m: [0.3, 2.5], lean_deg: [30, 110], one_per_m2: [5, 40], chance: 0.25}
  - class: sapling
    shape: cylinder
    width_m: [0.08, 0.45]
    height_m: [2, 5]
    lean_deg: [0, 6]
    one_per_m2: [10, 50]
    chance: 0.45
    parts:
      - {class: bough, shape: cylinder, width_m: [0.025, 0.12], height_m: [0.7, 2.6], base_m: [0.6, 2.4], lean_deg: [35, 100], count: 4}
      - {class: leaves, shape: sphere, width_m: [0.4, 2.4], base_m: [1.6, 3.5], offset_m: [[-0.9, 0.9], [-0.9, 0.9]], count: 3}
  - class: shrub
    shape: sphere
    width_m: [0.1, 0.6]
    base_m: [0, 2.2]
    offset_m: [[-0.7, 0.7], [-0.7, 0.7]]
    count: 25
    one_per_m2: [50, 200]
    chance: 0.2
  - {class: shed, shape: box, length_m: [2, 8], width_m: [2, 8], height_m: [2, 8], one_per_m2: [200, 600], chance: 0.3}
