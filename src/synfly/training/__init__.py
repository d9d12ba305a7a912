"""What chains the training steps. This subpackage needs torch."""
