"""Trains the collision networks. This subpackage needs torch."""
