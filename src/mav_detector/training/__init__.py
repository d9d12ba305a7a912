"""Trains the detector. This subpackage needs torch."""
