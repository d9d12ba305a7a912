# For scoring, never for training: three walls across a hall, open at alternate ends.
size_m: [24, 10]
course_m: 18
room_height_m: 3
objects:
  - {class: wall, shape: box, length_m: 0.2, width_m: 7.5, height_m: 3, yaw_deg: 0, at_m: [[4, -1.25], [8.5, 1.25], [13, -1.25]]}
