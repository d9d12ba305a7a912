# For training, not for flying: thin walls seen along their length, and so often edge on, when they are easy to miss.
size_m: [50, 24]
course_m: 30
room_height_m: [3.5, 8]
view_yaw_deg: [-20, 20]
objects:
  - {class: tarp, shape: box, length_m: [2, 10], width_m: [0.03, 0.12], height_m: [1.9, 3.2], one_per_m2: [30, 70], yaw_deg: [-10, 10]}
  - {class: pillar, shape: box, width_m: [0.3, 0.8], height_m: 8, lattice_m: [6, 9], yaw_deg: 0, chance: 0.7}
  - {class: box, shape: box, length_m: [0.5, 1.3], width_m: [0.5, 1], height_m: [0.3, 2], one_per_m2: 120}
