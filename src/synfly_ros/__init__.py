"""The ROS 2 nodes, what they run on, the check before flight, and the harness for simulated flights."""
