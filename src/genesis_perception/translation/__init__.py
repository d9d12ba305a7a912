"""Simulated frames in the look of a real place, and signs of how well that went."""
