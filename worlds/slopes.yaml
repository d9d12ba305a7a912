# For training, not for flying: ground that rises and roofs that come down, passed close by.
size_m: [160, 120]
course_m: 2  # or a hill would be cleared away from the goal
view_yaw_deg: [-50, 50]
view_within_m: [[1, 24], [-8, 8]]
view_clearance_m: [0.25, 1.2]
objects:
  - &hill {class: hillside, shape: box, length_m: 8, width_m: [25, 110], height_m: [22, 70], base_m: -4, lean_deg: [82, 87.5], yaw_deg: [-25, 25], at_m: [[[0, 3], 0]], chance: 0.55}
  - {<<: *hill, class: bank, lean_deg: [62, 82], height_m: [8, 40], at_m: [[[8, 22], 0]], chance: 0.15}
  - {class: roof, shape: box, length_m: 0.15, width_m: [12, 60], height_m: [10, 40], lean_deg: [55, 86], yaw_deg: [160, 200], at_m: [[[16, 30], 0]], chance: 0.25}
  - {class: trunk, shape: cylinder, width_m: [0.15, 0.7], height_m: [5, 14], one_per_m2: [40, 300], within_m: [[-5, 55], [-30, 30]], chance: 0.2}
