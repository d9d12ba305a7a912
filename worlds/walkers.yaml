# For training, not for flying: people who cross the way, come along it and go away.
size_m: [36, 24]
course_m: 2
objects:
  - class: person
    shape: cylinder
    width_m: [0.3, 0.6]
    height_m: [1.35, 1.7]
    velocity_mps: [[-1.5, 1.5], [-1.9, 1.9]]
    one_per_m2: [15, 70]
    parts: [{class: person, shape: sphere, width_m: [0.22, 0.4], base_m: [1.35, 1.55]}]
  - {class: trunk, shape: cylinder, width_m: [0.2, 0.7], height_m: [3, 10], one_per_m2: [30, 150], chance: 0.4}
  - {class: shed, shape: box, length_m: [2, 8], width_m: [2, 8], height_m: [2, 7], one_per_m2: [150, 500], chance: 0.4}
