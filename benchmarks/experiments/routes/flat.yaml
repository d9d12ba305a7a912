# For scoring, never for training: four rooms in a square. The way leads through each, by doors of 1 m.
size_m: [12, 10]
course_m: 7
room_height_m: 2.6
objects:
  - {class: wall, shape: box, length_m: 0.15, width_m: 8, height_m: 2.6, yaw_deg: 0, at_m: [[3.5, -1]]}
  - {class: wall, shape: box, length_m: 0.15, width_m: 1, height_m: 2.6, yaw_deg: 0, at_m: [[3.5, 4.5]]}
  - {class: wall, shape: box, length_m: 5, width_m: 0.15, height_m: 2.6, yaw_deg: 0, at_m: [[3.5, 1.5]]}
  - {class: wall, shape: box, length_m: 2.5, width_m: 0.15, height_m: 2.6, yaw_deg: 0, at_m: [[-1.25, 1.5], [8.25, 1.5]]}
  - {class: lintel, shape: box, length_m: 12, width_m: 0.14, height_m: 0.55, base_m: 2.05, yaw_deg: 0, at_m: [[3.5, 1.5]]}
  - {class: lintel, shape: box, length_m: 0.14, width_m: 1, height_m: 0.55, base_m: 2.05, yaw_deg: 0, at_m: [[3.5, 3.5]]}
