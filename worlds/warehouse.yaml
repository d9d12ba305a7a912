# After the GeneSIS-RT warehouse: a lattice of pillars, sparse clutter, and a narrow hallway of tarps.
size_m: [56, 24]
course_m: 40
room_height_m: [4, 7]
objects:
  - {class: pillar, shape: box, width_m: 0.7, height_m: 7, lattice_m: [6, 8], yaw_deg: 0}
  - {class: tarp, shape: box, length_m: [2, 4], width_m: 0.04, height_m: [2.2, 3], one_per_m2: 220}
  - {class: divider, shape: box, length_m: [1.2, 2], width_m: 0.08, height_m: [1.7, 2.1], one_per_m2: 130}
  - {class: box, shape: box, length_m: [0.5, 1.3], width_m: [0.5, 1], height_m: [0.3, 2], one_per_m2: 70}
  - class: tarp  # the hallway: 2.4 m wide, on or beside the course
    shape: box
    length_m: 8
    width_m: 0.04
    height_m: 2.6
    offset_m: [0, 1.2]
    at_m: [[[14, 26], [-2, 2]]]
    yaw_deg: [-8, 8]
    parts:
      - {class: tarp, shape: box, length_m: 8, width_m: 0.04, height_m: 2.6, offset_m: [0, -1.2]}
