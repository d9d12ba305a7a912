"""What decides whether inputs and commands can be trusted, and the last guard before the controller."""
