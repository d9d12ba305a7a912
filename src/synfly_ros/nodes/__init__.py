"""The nodes, and the parts that only they use."""
