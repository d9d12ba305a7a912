# For training, not for flying: level edges close to the camera's own height, a few metres off. They lie along the
# horizon, where they show least. One scene in four has none nearby, and only the horizon or a far edge.
size_m: [150, 90]
course_m: 2
view_yaw_deg: [-15, 15]
view_within_m: [[5.5, 10.5], [-6, 6]]
objects:
  - &across {class: boom, shape: box, length_m: [0.05, 0.6], width_m: [14, 50], height_m: [0.1, 0.6], base_m: [1.0, 1.55], yaw_deg: [-5, 5], at_m: [[[11, 12], [-3, 3]]], chance: 0.6}
  - {<<: *across, class: lintel, length_m: [0.2, 3], height_m: [1.5, 7], base_m: [0.8, 1.5], at_m: [[[12, 13], 0]], chance: 0.33}
  - {<<: *across, class: far_boom, height_m: [0.3, 3], base_m: [0, 1.5], width_m: [80, 200], at_m: [[[25, 70], 0]], chance: 0.15}
