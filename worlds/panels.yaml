# For training, not for flying: boards and curtains met edge on, where they show as little more than a line.
size_m: [40, 22]
course_m: 2
room_height_m: [3, 8]
view_yaw_deg: [-14, 14]
objects:
  - &board {class: board, shape: box, length_m: [1, 5], width_m: [0.02, 0.09], height_m: [1.6, 3], yaw_deg: [-12, 12], one_per_m2: [14, 50]}
  - {<<: *board, class: curtain, length_m: [4, 10], one_per_m2: [50, 160], chance: 0.5}
  - {class: pillar, shape: box, width_m: [0.2, 0.9], height_m: 8, lattice_m: [5, 9], yaw_deg: 0, chance: 0.5}
  - {class: crate, shape: box, length_m: [0.4, 1.4], width_m: [0.4, 1.2], height_m: [0.3, 2], one_per_m2: [30, 120], chance: 0.6}
