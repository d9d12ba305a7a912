"""Runs the stack on a recording, scores it where there is depth, and reports why it did what it did."""
