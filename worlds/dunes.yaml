# For training, not for flying: slopes and roofs without texture. Only their skyline tells that they come closer, and
# nothing tells how close they are.
size_m: [160, 120]
course_m: 2
view_yaw_deg: [-75, 75]
view_within_m: [[1, 20], [-12, 12]]
view_clearance_m: [0.25, 1.0]
bare_share: 1
objects:
  - {class: dune, shape: box, length_m: 8, width_m: [25, 110], height_m: [20, 70], base_m: -4, lean_deg: [79, 87], yaw_deg: [-20, 20], at_m: [[[0, 3], 0]], chance: 0.75}
  - {class: roof, shape: box, length_m: 0.15, width_m: [12, 60], height_m: [10, 40], lean_deg: [60, 86], yaw_deg: [160, 200], at_m: [[[14, 26], 0]], chance: 0.25}
