# For training, not for flying: a road with things that move along it and across it, of every size from a cart to a lorry.
size_m: [110, 50]
course_m: 20
flying_height_m: 1.2
view_yaw_deg: [-12, 12]
view_within_m: [[-30, 20], [-4, 3]]
objects:
  - {class: kerb, shape: box, length_m: 300, width_m: 30, height_m: 0.1, at_m: [[10, [18, 21]], [10, [-22, -19]]], yaw_deg: 0, chance: 0.7}
  - {class: paint, shape: box, length_m: [1, 3], width_m: 0.12, height_m: 0.005, at_m: [[-45, [-3, -1.2]], [-45, [1.2, 3]]], yaw_deg: 0, count: 25, repeat_m: [[3, 5], 0, 0], chance: 0.6}
  - &house {class: house, shape: box, length_m: [4, 14], width_m: [4, 8], height_m: [3, 14], one_per_m2: [25, 90], within_m: [[-45, 65], [8.5, 14]], yaw_deg: 0, chance: 0.65}
  - {<<: *house, within_m: [[-45, 65], [-15, -9.5]]}
  - {<<: *house, within_m: [[35, 50], [-25, 25]], one_per_m2: [80, 200], chance: 0.5}
  - &tree
    class: tree
    shape: cylinder
    width_m: [0.12, 0.5]
    height_m: 3
    one_per_m2: [12, 60]
    within_m: [[-40, 60], [3.8, 8]]
    chance: 0.55
    parts: [{class: leaves, shape: sphere, width_m: [0.7, 3], base_m: [1.4, 5], offset_m: [[-1.3, 1.3], [-1.3, 1.3]], count: 7}]
  - {<<: *tree, within_m: [[-40, 60], [-9, -4.8]]}
  - {class: pole, shape: cylinder, width_m: [0.05, 0.2], height_m: [0.8, 6], one_per_m2: [50, 200], within_m: [[-40, 60], [-7, 6]], chance: 0.5}
  - &van
    class: van
    shape: box
    length_m: [2, 4.5]
    width_m: [1, 1.9]
    height_m: [0.8, 2.1]
    base_m: 0.18
    one_per_m2: [60, 200]
    within_m: [[-40, 50], [-5, 4]]
    yaw_deg: [-4, 4]
    velocity_mps: [[1, 7], [-0.2, 0.2]]
    chance: 0.6
    parts: [{class: wheel, shape: box, length_m: 1.8, width_m: 0.22, height_m: 0.3, offset_m: [0, -0.42], count: 2, repeat_m: [0, 0.84, 0]}]
  - &car
    <<: *van
    class: car
    length_m: [2.4, 3.6]
    width_m: [1.05, 1.5]
    height_m: 0.5
    parts:
      - {class: window, shape: box, length_m: [1.3, 2], width_m: [0.9, 1.05], height_m: [0.25, 0.65], base_m: 0.68}
      - {class: wheel, shape: box, length_m: 1.9, width_m: 0.22, height_m: 0.3, offset_m: [0, -0.42], count: 2, repeat_m: [0, 0.84, 0]}
  - {<<: *car, velocity_mps: [[-7, -1], 0], one_per_m2: [120, 400], chance: 0.3}
  - {<<: *car, velocity_mps: [0, 0], one_per_m2: [5, 20], within_m: [[-40, 50], [-4.6, -3.8]], chance: 0.5}
  - {<<: *car, velocity_mps: [0, 0], one_per_m2: [5, 20], within_m: [[-40, 50], [2.8, 3.6]], chance: 0.5}
  - &walker
    class: person
    shape: cylinder
    width_m: [0.22, 0.5]
    height_m: [0.95, 1.7]
    one_per_m2: [60, 300]
    within_m: [[-40, 40], [-6, 5]]
    velocity_mps: [[-1.5, 1.5], [-1.5, 1.5]]
    chance: 0.35
  - {<<: *walker, velocity_mps: [[1, 4], [-0.2, 0.2]], parts: [{class: wheel, shape: box, length_m: 1.2, width_m: 0.08, height_m: 0.5}], yaw_deg: 0}
