# For scoring, never for training: a cargo net of crossed 3 cm ropes that hangs clear of the ground.
size_m: [30, 30]
course_m: 12
objects:
  - {class: rope, shape: box, length_m: 0.03, width_m: 0.03, height_m: 4.5, base_m: 0.6, lean_deg: 45, yaw_deg: 90, at_m: [[7, -13]], count: 60, repeat_m: [0.4, 0, 0]}
  - {class: rope, shape: box, length_m: 0.03, width_m: 0.03, height_m: 4.5, base_m: 0.6, lean_deg: 45, yaw_deg: -90, at_m: [[7, 13]], count: 60, repeat_m: [0.4, 0, 0]}
