# The forest of Loquercio et al. (2021). Flying straight and blind gets through one time in five.
size_m: [60, 30]
course_m: 40
objects:
  - class: trunk
    shape: cylinder
    width_m: 0.6
    height_m: [5.5, 7]
    one_per_m2: 25
    parts:
      - {class: foliage, shape: sphere, width_m: [1.8, 3.2], base_m: [4, 5.5], offset_m: [[-0.6, 0.6], [-0.6, 0.6]], count: 2}
