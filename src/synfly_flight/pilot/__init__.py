"""The pilot: goals and probabilities go in, and a command with its reason comes out."""
