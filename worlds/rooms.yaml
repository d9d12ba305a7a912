# For training, not for flying: small furnished rooms with doorways, and people who walk about.
size_m: [16, 9]
course_m: 10
room_height_m: [2.4, 3.4]
objects:
  - &doorway
    class: wall
    shape: box
    length_m: 0.12
    width_m: 5
    height_m: 3.4
    offset_m: [0, [2.85, 3.2]]
    yaw_deg: 0
    one_per_m2: [60, 140]
    chance: 0.65
    parts:
      - {class: wall, shape: box, length_m: 0.12, width_m: 5, height_m: 3.4, offset_m: [0, [-3.2, -2.85]]}
      - {class: wall, shape: box, length_m: 0.11, width_m: 1.5, height_m: 1.5, base_m: [1.9, 2.2]}
  - {<<: *doorway, yaw_deg: 90, chance: 0.35}
  - class: wall  # a corridor
    shape: box
    length_m: [8, 16]
    width_m: 0.12
    height_m: 3.4
    offset_m: [0, [1.1, 1.6]]
    yaw_deg: 0
    at_m: [[5, [-0.3, 0.3]]]
    chance: 0.25
    parts: [{class: wall, shape: box, length_m: [8, 16], width_m: 0.12, height_m: 3.4, offset_m: [0, [-1.6, -1.1]]}]
  - &desk
    class: desk
    shape: box
    length_m: [1.2, 2.4]
    width_m: [0.7, 1.2]
    height_m: 0.05
    base_m: 0.72
    yaw_deg: 0
    one_per_m2: [9, 30]
    chance: 0.6
    parts:
      - {class: leg, shape: box, length_m: 0.05, width_m: [0.05, 0.7], height_m: 0.72, offset_m: [-0.55, 0], count: 2, repeat_m: [1.1, 0, 0]}
      - {class: screen, shape: box, length_m: [0.35, 0.7], width_m: 0.04, height_m: [0.25, 0.45], base_m: [0.85, 1], offset_m: [[-0.6, 0.6], [-0.3, 0.3]], count: 2}
      - {class: clutter, shape: box, length_m: [0.05, 0.4], width_m: [0.05, 0.3], height_m: [0.02, 0.35], base_m: 0.77, offset_m: [[-0.6, 0.6], [-0.35, 0.35]], count: 4}
  - {<<: *desk, yaw_deg: 90, one_per_m2: [15, 50], chance: 0.5}
  - class: chair
    shape: box
    length_m: 0.45
    width_m: 0.45
    height_m: 0.08
    base_m: 0.42
    one_per_m2: [8, 40]
    chance: 0.6
    parts:
      - {class: chair, shape: box, length_m: 0.06, width_m: 0.45, height_m: [0.3, 0.7], base_m: 0.55, offset_m: [-0.22, 0]}
      - {class: leg, shape: cylinder, width_m: 0.06, height_m: 0.42}
  - class: shelf
    shape: box
    length_m: 1.4
    width_m: 0.35
    height_m: 0.03
    base_m: 0.1
    count: 6
    repeat_m: [0, 0, [0.28, 0.42]]
    yaw_deg: 0
    one_per_m2: [25, 90]
    chance: 0.4
    parts: [{class: clutter, shape: box, length_m: [0.05, 0.4], width_m: 0.28, height_m: [0.15, 0.3], base_m: [0.1, 1.8], offset_m: [[-0.6, 0.6], 0], count: 9}]
  - {class: cupboard, shape: box, length_m: [0.4, 2], width_m: [0.4, 1], height_m: [0.7, 2.2], along_edge_m: [2, 6], yaw_deg: 0, chance: 0.6}
  - {class: cupboard, shape: box, length_m: [0.4, 1.6], width_m: [0.05, 0.7], height_m: [0.5, 2], one_per_m2: [15, 70], chance: 0.5}
  - {class: picture, shape: box, length_m: [0.4, 2], width_m: 0.06, height_m: [0.3, 1.3], base_m: [0.8, 1.5], along_edge_m: [1.5, 4], yaw_deg: 0, chance: 0.6}
  - {class: picture, shape: box, length_m: 0.06, width_m: [0.4, 2], height_m: [0.3, 1.3], base_m: [0.8, 1.5], along_edge_m: [1.5, 4], yaw_deg: 0, chance: 0.3}
  - {class: lamp, shape: box, length_m: [0.2, 1.2], width_m: 0.25, height_m: 0.08, base_m: [1.9, 2.35], lattice_m: [2.5, 4], yaw_deg: 0, chance: 0.4}
  - {class: pillar, shape: cylinder, width_m: [0.05, 0.7], height_m: [1.5, 3.4], one_per_m2: [25, 100], chance: 0.35}
  - class: person
    shape: cylinder
    width_m: [0.3, 0.5]
    height_m: 1.5
    velocity_mps: [[-1.2, 1.2], [-1, 1]]
    one_per_m2: [30, 100]
    chance: 0.2
    parts: [{class: head, shape: sphere, width_m: 0.24, base_m: 1.5}]
