"""The ROS 2 nodes, the links to flight controllers, and the check before flight."""
