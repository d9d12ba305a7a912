"""A virtual turntable: meshes, a family of multirotors, and a green screen to film them on."""
