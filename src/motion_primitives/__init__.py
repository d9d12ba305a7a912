"""The grid of motion primitives, their labels from depth, and the choice among them."""

from motion_primitives.grid import BLOCKED, FREE, UNKNOWN, Primitives
from motion_primitives.labels import label_primitives
from motion_primitives.view import View

__all__ = ["BLOCKED", "FREE", "UNKNOWN", "Primitives", "View", "label_primitives"]
