# For scoring. Training has others of its kind: a roof that slopes down to the ground, so that the way closes from above.
size_m: [40, 30]
course_m: 22
objects:
  - {class: roof, shape: box, length_m: 0.1, width_m: 30, height_m: 18, lean_deg: 77, yaw_deg: 180, at_m: [[17, 0]]}
