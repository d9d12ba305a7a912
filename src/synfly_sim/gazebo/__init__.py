"""Gazebo as a second simulator: other pixels, and a multicopter that is flown by its rotors."""
