# For training, not for flying: things that span the whole way, met head on. Their edges are level, so flying at them
# shows almost no parallax, and they pass for a horizon. Some scenes have them only far off, or have none.
size_m: [130, 90]
course_m: 30
view_yaw_deg: [-25, 25]
view_within_m: [[3, 14], [-12, 12]]
objects:
  - &across {class: boom, shape: box, length_m: [0.05, 0.8], width_m: [18, 60], height_m: [0.06, 0.8], base_m: [0.7, 1.9], yaw_deg: [-6, 6], at_m: [[[11, 15], [-5, 5]]], chance: 0.3}
  - {<<: *across, class: lintel, length_m: [0.1, 5], height_m: [0.8, 9], base_m: [0.5, 2.1], chance: 0.2}
  - {<<: *across, class: parapet, height_m: [0.6, 2.4], base_m: 0, chance: 0.08}
  - <<: *across
    class: wall
    length_m: 0.25
    height_m: [2.5, 9]
    base_m: 0
    chance: 0.17
    parts:
      - {class: dado, shape: box, length_m: 0.26, width_m: 60, height_m: [0.5, 2.1]}
  - &bars
    class: bar
    shape: cylinder
    width_m: [0.012, 0.04]
    height_m: [1.7, 4]
    count: 100
    repeat_m: [0, [0.07, 0.22], 0]
    yaw_deg: [-8, 8]
    at_m: [[[11, 15], [-11, -4]]]
    chance: 0.24
  - {<<: *across, class: far_boom, height_m: [0.2, 3], base_m: [0, 2], width_m: [60, 200], at_m: [[[22, 70], 0]], chance: 0.25}
  - {<<: *across, class: far_wall, height_m: [1, 14], base_m: 0, width_m: [60, 200], at_m: [[[22, 70], 0]], chance: 0.2}
  - {class: post, shape: cylinder, width_m: [0.1, 0.7], height_m: [1.2, 12], one_per_m2: [60, 400], within_m: [[3, 50], [-30, 30]], chance: 0.2}
