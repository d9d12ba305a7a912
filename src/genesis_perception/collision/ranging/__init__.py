"""Range from motion: frames and poses in, and a depth with its spread for each direction out."""
