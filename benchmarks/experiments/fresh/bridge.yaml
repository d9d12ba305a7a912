# For scoring, never for training or tuning: a bridge whose deck, girders and piers leave a low way beneath.
size_m: [40, 40]
course_m: 22
objects:
  - {class: deck, shape: box, length_m: 6, width_m: 40, height_m: 1.2, base_m: 2.3, yaw_deg: 0, at_m: [[11, 0]]}
  - {class: girder, shape: box, length_m: 0.3, width_m: 40, height_m: 0.7, base_m: 1.6, yaw_deg: 0, at_m: [[8.5, 0], [13.5, 0]]}
  - {class: pier, shape: box, length_m: 5, width_m: 1, height_m: 2.3, yaw_deg: 0, at_m: [[11, [-1.5, 1.5]], [11, 8], [11, -8]]}
