"""What a simulated flight over ROS needs: a private graph, recorders, and baselines in place of a network."""
