# For training, not for flying: shapes of every size, so that a network cannot judge distance by a known width.
size_m: [40, 30]
course_m: 20
objects:
  - {class: trunk, shape: cylinder, width_m: [0.2, 1.1], height_m: [8, 25], base_m: -0.2, one_per_m2: [10, 50], chance: 0.6}
  - {class: trunk, shape: cylinder, width_m: [0.15, 0.8], height_m: [5, 15], base_m: -0.3, lean_deg: [0, 25], one_per_m2: [20, 90], chance: 0.4}
  - {class: pole, shape: cylinder, width_m: [0.06, 0.25], height_m: [1.5, 8], lean_deg: [0, 5], one_per_m2: [15, 90], chance: 0.4}
  - {class: tank, shape: cylinder, width_m: [0.5, 2.5], height_m: [0.6, 5], one_per_m2: [50, 200], chance: 0.3}
  - {class: box, shape: box, length_m: [0.3, 3], width_m: [0.3, 2], height_m: [0.3, 4], one_per_m2: [20, 100], chance: 0.4}
  - {class: wall, shape: box, length_m: [3, 14], width_m: [0.1, 0.4], height_m: [2, 6], one_per_m2: [70, 250], chance: 0.3}
  - {class: foliage, shape: sphere, width_m: [0.6, 2.5], base_m: [-0.5, 0], one_per_m2: [25, 120], chance: 0.35,
     parts: [{class: foliage, shape: sphere, width_m: [0.4, 1.2], base_m: [0, 1.2], offset_m: [[-0.6, 0.6], [-0.6, 0.6]], count: 3}]}
  - {class: foliage, shape: sphere, width_m: [1.5, 5], base_m: [2.5, 7], one_per_m2: [8, 30], chance: 0.35}
  - {class: branch, shape: cylinder, width_m: [0.08, 0.35], height_m: [1.5, 5], base_m: [0, 4], lean_deg: [45, 95], one_per_m2: [30, 150], chance: 0.25}
  - {class: litter, shape: sphere, width_m: [0.2, 0.7], base_m: -0.15, one_per_m2: [3, 15], chance: 0.35}
  - {class: litter, shape: cylinder, width_m: [0.02, 0.08], height_m: [0.1, 0.5], lean_deg: [0, 40], one_per_m2: [1.5, 4], chance: 0.15}
