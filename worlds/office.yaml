# For training, not for flying: low ceilings, corridors, desks and shelves.
size_m: [24, 14]
course_m: 16
room_height_m: [2.4, 3.8]
objects:
  - {class: wall, shape: box, length_m: [4, 20], width_m: 0.15, height_m: 4, one_per_m2: [60, 160], yaw_deg: 0, chance: 0.8}
  - {class: wall, shape: box, length_m: [2, 6], width_m: 0.15, height_m: 4, one_per_m2: [60, 160], yaw_deg: 90, chance: 0.8}
  - {class: pillar, shape: cylinder, width_m: [0.25, 0.9], height_m: 4, one_per_m2: [25, 100], chance: 0.4}
  - {class: shelf, shape: box, length_m: [0.6, 2.5], width_m: [0.3, 0.7], height_m: [0.8, 2.3], one_per_m2: [20, 80], yaw_deg: 0, chance: 0.7}
  - {class: box, shape: box, length_m: [0.2, 0.7], width_m: [0.2, 0.7], height_m: [0.2, 1], one_per_m2: [8, 40], chance: 0.6}
  - {class: lamp, shape: box, length_m: 1.2, width_m: 0.3, height_m: 0.08, base_m: 2.35, lattice_m: [2.5, 4], yaw_deg: 0, chance: 0.5}
  - class: desk
    shape: box
    length_m: 1.6
    width_m: 0.8
    height_m: 0.05
    base_m: 0.72
    one_per_m2: [12, 40]
    chance: 0.6
    parts:
      - {class: desk, shape: box, length_m: 0.06, width_m: [0.06, 0.7], height_m: 0.72, offset_m: [0.75, 0]}
      - {class: desk, shape: box, length_m: 0.06, width_m: [0.06, 0.7], height_m: 0.72, offset_m: [-0.75, 0]}
      - {class: box, shape: box, length_m: [0.1, 0.6], width_m: [0.05, 0.3], height_m: [0.1, 0.6], base_m: 0.77, offset_m: [[-0.5, 0.5], 0], count: 2}
  - class: person
    shape: cylinder
    width_m: [0.3, 0.5]
    height_m: 1.5
    one_per_m2: [40, 150]
    chance: 0.4
    parts: [{class: head, shape: sphere, width_m: 0.24, base_m: 1.5}]
