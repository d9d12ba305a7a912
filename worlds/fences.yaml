# For training, not for flying: bars too thin and too many to match one by one, at the distances where they matter.
size_m: [60, 40]
course_m: 20
view_yaw_deg: [-35, 35]
view_within_m: [[4, 9.6], [-2.5, 2.5]]
objects:
  - &bars {class: bar, shape: cylinder, width_m: [0.012, 0.035], height_m: [1.8, 4], count: 100, repeat_m: [0, [0.07, 0.2], 0], yaw_deg: [-8, 8], at_m: [[[9, 10], [-7, -3.5]]], chance: 0.6}
  - {<<: *bars, width_m: [0.02, 0.07], repeat_m: [0, [0.15, 0.4], 0], at_m: [[[9, 11], [-12, -7]]], chance: 0.12}
  - {class: rail, shape: box, length_m: 0.03, width_m: [8, 30], height_m: [0.015, 0.06], base_m: [0.1, 0.5], count: 14, repeat_m: [0, 0, [0.1, 0.35]], yaw_deg: [-8, 8], at_m: [[[9, 11], 0]], chance: 0.14}
  - {class: shed, shape: box, length_m: [2, 8], width_m: [2, 12], height_m: [2, 8], one_per_m2: [100, 400], within_m: [[17, 40], [-20, 20]], chance: 0.25}
  - {class: trunk, shape: cylinder, width_m: [0.15, 0.7], height_m: [4, 12], one_per_m2: [15, 80], within_m: [[13, 40], [-20, 20]], chance: 0.2}
