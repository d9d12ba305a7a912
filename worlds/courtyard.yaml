# After the GeneSIS-RT courtyard: a lawn with trees, lamps and benches, ringed by buildings.
size_m: [72, 44]
course_m: 40
objects:
  - {class: building, shape: box, length_m: [9, 16], width_m: [9, 16], height_m: [5, 22], along_edge_m: 15, yaw_deg: [-6, 6]}
  - {class: building, shape: box, length_m: [2.5, 4], width_m: [2.5, 4], height_m: [2.5, 4], at_m: [[[10, 30], [-6, 6]]]}
  - class: trunk
    shape: cylinder
    width_m: [0.25, 0.8]
    height_m: [3.8, 5]
    lean_deg: [0, 6]
    one_per_m2: 55
    parts:
      - {class: foliage, shape: sphere, width_m: [2, 4], base_m: [2.6, 4], offset_m: [[-0.9, 0.9], [-0.9, 0.9]], count: 3}
  - {class: foliage, shape: sphere, width_m: [1, 2.6], base_m: -0.3, one_per_m2: 180}
  - {class: lamp, shape: cylinder, width_m: 0.16, height_m: 4, one_per_m2: 300}
  - {class: bench, shape: box, length_m: 1.8, width_m: 0.5, height_m: [0.45, 0.9], one_per_m2: 250}
