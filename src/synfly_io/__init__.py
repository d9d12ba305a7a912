"""Data sets, and conversion between ROS messages and arrays."""

from synfly_io.dataset import Dataset, Frame

__all__ = ["Dataset", "Frame"]
