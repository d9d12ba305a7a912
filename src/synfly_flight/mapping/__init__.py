"""What the vehicle remembers of the space around it."""
