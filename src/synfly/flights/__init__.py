"""Simulated flights: in one process or over ROS, alone or behind another drone, and with faults."""
