# For training, not for flying: things that move on a course to meet the camera. They keep their bearing, so parallax
# puts them at infinity. Only their growth and where they stand tell how near they are.
size_m: [44, 36]
course_m: 2
view_meets: true
objects:
  - &person
    class: person
    shape: cylinder
    width_m: [0.3, 0.7]
    height_m: [1.4, 2.0]
    velocity_mps: [[-1.9, 1.9], [-1.9, 1.9]]
    one_per_m2: [120, 400]
  - <<: *person
    height_m: [1.35, 1.6]
    chance: 0.5
    parts: [{class: person, shape: sphere, width_m: [0.22, 0.4], base_m: [1.35, 1.55]}]
  - {<<: *person, class: cart, shape: box, length_m: [0.4, 2.5], width_m: [0.3, 1.2], velocity_mps: [[-3, 3], [-3, 3]], chance: 0.35}
  - {class: trunk, shape: cylinder, width_m: [0.2, 0.7], height_m: [1.5, 10], one_per_m2: [30, 200], chance: 0.45}
  - {class: shed, shape: box, length_m: [2, 8], width_m: [2, 8], height_m: [2, 7], one_per_m2: [200, 600], chance: 0.35}
