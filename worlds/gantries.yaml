# For training, not for flying: things that float, overhang or slope, so that distance cannot be read off the ground.
size_m: [50, 40]
course_m: 20
objects:
  - {class: girder, shape: box, length_m: [0.08, 0.7], width_m: [4, 45], height_m: [0.08, 0.7], base_m: [0.5, 2.6], one_per_m2: [250, 900], chance: 0.45}
  - {class: girder, shape: box, length_m: [0.08, 0.7], width_m: [6, 45], height_m: [0.08, 0.7], base_m: [0.6, 2.2], yaw_deg: 0, one_per_m2: [400, 1200], chance: 0.4}
  - {class: pipe, shape: cylinder, width_m: [0.04, 0.5], height_m: [4, 30], base_m: [0.4, 3], lean_deg: [80, 95], one_per_m2: [150, 700], chance: 0.3}
  - {class: canopy, shape: box, length_m: [0.2, 6], width_m: [2, 36], height_m: [0.2, 6], base_m: [0.6, 2.6], one_per_m2: [400, 1200], chance: 0.35}
  - {class: sign, shape: box, length_m: [0.03, 1], width_m: [0.3, 3], height_m: [0.2, 2], base_m: [0.4, 3], one_per_m2: [40, 300], chance: 0.3}
  - {class: ball, shape: sphere, width_m: [0.25, 2.5], base_m: [0.3, 3], one_per_m2: [40, 300], chance: 0.25}
  - {class: mast, shape: box, length_m: [0.2, 4], width_m: [0.2, 8], height_m: [0.3, 6], base_m: [2, 9], one_per_m2: [60, 200], chance: 0.15}
  - {class: bank, shape: box, length_m: 0.2, width_m: [10, 50], height_m: [8, 40], base_m: -0.1, lean_deg: [65, 88], one_per_m2: [700, 2000], chance: 0.25}
  - {class: post, shape: cylinder, width_m: [0.1, 0.7], height_m: [1.2, 12], one_per_m2: [60, 500], chance: 0.35}
  - class: wall  # in bands, whose edges can pass for a horizon
    shape: box
    length_m: 0.3
    width_m: [3, 40]
    height_m: [2.5, 9]
    one_per_m2: [500, 1500]
    chance: 0.35
    parts: [{class: band, shape: box, length_m: 0.34, width_m: [3, 40], height_m: [0.4, 2]}]
