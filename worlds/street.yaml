# For segmentation, not for flying: a town street in CamVid's classes, seen from the left lane.
size_m: [130, 60]
course_m: 40
flying_height_m: 1.3
ground_class: road
view_yaw_deg: [-14, 14]
view_within_m: [[-40, 20], [-1.5, 0.7]]
objects:
  - {class: pavement, shape: box, length_m: 400, width_m: 40, height_m: 0.12, at_m: [[20, [21.8, 24]], [20, [-27, -23.2]]], yaw_deg: 0}
  - {class: building, shape: box, length_m: [7, 14], width_m: [7, 9], height_m: [5, 16], lattice_m: [8, 11], within_m: [[-45, 85], [9.5, 20]], yaw_deg: 0, chance: 0.85}
  - {class: building, shape: box, length_m: [7, 14], width_m: [7, 9], height_m: [5, 16], lattice_m: [8, 11], within_m: [[-45, 85], [-21, -12]], yaw_deg: 0, chance: 0.85}
  - {class: building, shape: box, length_m: [9, 20], width_m: 6, height_m: [6, 15], one_per_m2: [9, 25], within_m: [[-45, 85], [8, 9]], yaw_deg: 0, chance: 0.6}
  - {class: building, shape: box, length_m: [9, 20], width_m: 6, height_m: [6, 15], one_per_m2: [9, 25], within_m: [[-45, 85], [-12, -11]], yaw_deg: 0, chance: 0.6}
  - {class: building, shape: box, length_m: 8, width_m: [8, 20], height_m: [5, 16], one_per_m2: 30, within_m: [[38, 42], [-30, 30]], yaw_deg: 0, chance: 0.7}
  - &tree
    class: tree
    shape: cylinder
    width_m: [0.3, 0.6]
    height_m: 4
    one_per_m2: [25, 90]
    within_m: [[-45, 60], [4.5, 10]]
    chance: 0.4
    parts: [{class: tree, shape: sphere, width_m: [0.8, 3], base_m: [1.5, 7.5], offset_m: [[-2, 2], [-2, 2]], count: 16}]
  - {<<: *tree, within_m: [[-45, 60], [-14, -7.5]]}
  - {<<: *tree, within_m: [[33, 38], [-25, 25]], one_per_m2: [15, 50], chance: 0.3}
  - {class: fence, shape: box, length_m: [4, 14], width_m: 0.05, height_m: [1, 1.8], one_per_m2: 40, within_m: [[-45, 50], [3.8, 4.8]], yaw_deg: 0, chance: 0.4}
  - {class: fence, shape: box, length_m: [4, 14], width_m: 0.05, height_m: [1, 1.8], one_per_m2: 40, within_m: [[-45, 50], [-8, -7]], yaw_deg: 0, chance: 0.4}
  - &pole {class: pole, shape: cylinder, width_m: [0.1, 0.2], height_m: [3, 8], one_per_m2: 20, within_m: [[-45, 50], [3.4, 4.4]]}
  - {<<: *pole, within_m: [[-45, 50], [-7.5, -6.5]]}
  - &sign
    <<: *pole
    height_m: 2.8
    one_per_m2: 30
    yaw_deg: [-15, 15]
    parts: [{class: sign_symbol, shape: box, length_m: 0.1, width_m: [0.4, 1], height_m: [0.5, 1], base_m: 2.4}]
  - {<<: *sign, within_m: [[-45, 50], [-7.5, -6.5]]}
  - class: car
    shape: box
    length_m: 4.2
    width_m: 1.7
    height_m: 0.7
    base_m: 0.22
    one_per_m2: [90, 300]
    within_m: [[-45, 40], [-5.5, 2.5]]
    yaw_deg: [-3, 3]
    parts:
      - {class: car, shape: box, length_m: [2.2, 3], width_m: 1.45, height_m: [0.45, 0.8], base_m: 0.92, offset_m: [-0.3, 0]}
      - {class: car, shape: box, length_m: 3.2, width_m: 1.6, height_m: 0.25}
  - &person
    class: pedestrian
    shape: cylinder
    width_m: [0.35, 0.5]
    height_m: 1.55
    one_per_m2: [14, 50]
    within_m: [[-45, 40], [3, 5]]
    parts: [{class: pedestrian, shape: sphere, width_m: 0.24, base_m: 1.55}]
  - {<<: *person, within_m: [[-45, 40], [-8, -6]]}
  - class: bicyclist
    shape: box
    length_m: 1.6
    width_m: 0.12
    height_m: 0.9
    one_per_m2: 250
    within_m: [[-45, 40], [-4, 2]]
    yaw_deg: [-8, 8]
    chance: 0.6
    parts:
      - {class: bicyclist, shape: cylinder, width_m: 0.45, height_m: 1, base_m: 0.55}
      - {class: bicyclist, shape: sphere, width_m: 0.24, base_m: 1.55}
