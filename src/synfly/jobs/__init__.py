"""Spreads work over cores and machines."""
