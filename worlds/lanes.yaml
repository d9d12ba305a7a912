# For training, not for flying: hedges, fences and vehicles that go by close beside a fast camera.
size_m: [90, 50]
course_m: 20
flying_height_m: 1.2
view_yaw_deg: [-8, 8]
view_within_m: [[-5, 20], [-0.9, 0.9]]
objects:
  - &hedge {class: hedge, shape: sphere, width_m: [0.25, 1.1], base_m: [-0.2, 2.2], one_per_m2: [0.1, 0.3], within_m: [[-12, 36], [2.3, 3.8]], chance: 0.3}
  - {<<: *hedge, within_m: [[-12, 36], [-3.8, -2.3]]}
  - &wall {class: wall, shape: box, length_m: [3, 14], width_m: [0.2, 2], height_m: [0.7, 3], yaw_deg: [-4, 4], one_per_m2: [10, 30], within_m: [[-15, 50], [2.8, 5]], chance: 0.3}
  - {<<: *wall, within_m: [[-15, 50], [-5, -2.8]]}
  - &fence {class: fence, shape: cylinder, width_m: [0.02, 0.07], height_m: [0.9, 2], count: 60, repeat_m: [[0.12, 0.5], 0, 0], yaw_deg: 0, at_m: [[[-5, 15], [1.7, 3.5]]], chance: 0.2}
  - {<<: *fence, at_m: [[[-5, 15], [-3.5, -1.7]]]}
  - &tree
    class: tree
    shape: cylinder
    width_m: [0.12, 0.6]
    height_m: 3.5
    one_per_m2: [15, 70]
    within_m: [[-15, 55], [2, 14]]
    chance: 0.6
    parts: [{class: leaves, shape: sphere, width_m: [0.6, 2.6], base_m: [1.8, 5], offset_m: [[-1.3, 1.3], [-1.3, 1.3]], count: 7}]
  - {<<: *tree, within_m: [[-15, 55], [-14, -2]]}
  - {class: bollard, shape: cylinder, width_m: [0.05, 0.2], height_m: [0.5, 3], one_per_m2: [15, 60], within_m: [[-10, 40], [-3.5, 3.5]], chance: 0.25}
  - &car
    class: car
    shape: box
    length_m: [2.2, 3.6]
    width_m: [1, 1.4]
    height_m: 0.45
    base_m: 0.15
    one_per_m2: [30, 120]
    within_m: [[-5, 45], [-3.2, 3.2]]
    yaw_deg: [-4, 4]
    velocity_mps: [[2, 11], [-0.2, 0.2]]
    chance: 0.55
    parts:
      - {class: window, shape: box, length_m: [1.3, 2.2], width_m: [0.85, 1], height_m: [0.25, 0.6], base_m: 0.6}
      - {class: wheel, shape: box, length_m: 1.9, width_m: 0.22, height_m: 0.3, offset_m: [0, -0.42], count: 2, repeat_m: [0, 0.84, 0]}
  - {<<: *car, velocity_mps: [0, 0], one_per_m2: [3, 10], within_m: [[-10, 45], [1.9, 2.5]], chance: 0.2}
  - {<<: *car, velocity_mps: [0, 0], one_per_m2: [3, 10], within_m: [[-10, 45], [-2.5, -1.9]], chance: 0.2}
