"""Joins a depth camera's readings to what motion measured."""

import numpy as np

from synfly_core import Array

# Half of a stereo camera's 90% interval, as a share of the depth: a fixed part, and one that grows by the metre.
_ERROR, _ERROR_PER_M = 0.02, 0.01
_MISSED = 0.7
_TRUSTED_M = 12.0  # farther readings are noise, or a driver's way of saying "out of range"
_SIDES = np.array([-1, 0, 1], np.float32)[:, None, None]


def with_readings(depths_m: Array, readings_m: Array) -> Array:
    """`depths_m` is a range picture's, and `readings_m` has the nearest reading in each cell, or 0 for a hole."""
    read_m = readings_m * (1 + _ERROR + _ERROR_PER_M * readings_m) ** _SIDES
    near_m, _, far_m = depths_m
    # A depth camera looks through netting and past wires, so what motion is sure of in front of a reading stays.
    missed = far_m < _MISSED * readings_m
    # Far away, motion is often the finer of the two, but it never overrules a nearer reading.
    finer = (near_m > read_m[0]) & (far_m < read_m[2])
    return np.where((readings_m > 0) & (readings_m < _TRUSTED_M) & ~missed & ~finer, read_m, depths_m)
