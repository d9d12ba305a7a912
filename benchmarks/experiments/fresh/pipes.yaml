# For scoring, never for training or tuning: a plant room with tanks, and pipes across it at any height.
size_m: [26, 8]
course_m: 20
room_height_m: 4
objects:
  - {class: pipe, shape: box, length_m: 0.2, width_m: 8, height_m: 0.2, base_m: [0.6, 2.6], yaw_deg: 0, at_m: [[5, 0], [9, 0], [13, 0], [17, 0]]}
  - {class: tank, shape: cylinder, width_m: [0.8, 1.4], height_m: [2, 3], one_per_m2: 45}
