# For training, not for flying: openings of every width, seen from the way into them, with a wall like their own behind.
size_m: [22, 7]
course_m: 2
room_height_m: [2.3, 3.3]
view_yaw_deg: [-22, 22]
view_within_m: [[0, 7], [-0.7, 0.7]]
objects:
  - &opening
    class: wall
    shape: box
    length_m: 0.2
    width_m: 4
    height_m: 3.3
    offset_m: [0, [2.25, 2.75]]
    yaw_deg: [-6, 6]
    at_m: [[[3.5, 5], [-0.3, 0.3]], [[7.5, 11], [-1, 1]]]
    parts:
      - {class: wall, shape: box, length_m: 0.2, width_m: 4, height_m: 3.3, offset_m: [0, [-2.75, -2.25]]}
      - {class: wall, shape: box, length_m: 0.19, width_m: 1.6, height_m: 1.5, base_m: [1.85, 2.3]}
  - &side {class: side, shape: box, length_m: 22, width_m: 0.1, height_m: 3.3, yaw_deg: 0, at_m: [[1, [1.15, 2]]], chance: 0.55}
  - {<<: *side, at_m: [[1, [-2, -1.15]]]}
  - {class: door, shape: box, length_m: 0.05, width_m: 1.7, height_m: 2.3, yaw_deg: 0, at_m: [[[3.5, 5.5], 0]], chance: 0.1}
  - {class: cupboard, shape: box, length_m: [0.4, 1.5], width_m: [0.3, 0.8], height_m: [0.5, 2], one_per_m2: [10, 40], chance: 0.4}
