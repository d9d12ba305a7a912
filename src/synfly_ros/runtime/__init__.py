"""What the nodes and launch files stand on: parameters, messages, camera input and spinning."""
