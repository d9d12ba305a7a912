"""The grid of motion primitives, their labels from depth, and the pilot that chooses among them."""

from motion_primitives.command import Command, Fault, Mode, Setpoint
from motion_primitives.grid import BLOCKED, FREE, UNKNOWN, Primitives
from motion_primitives.guard import Guard, GuardSettings, Target
from motion_primitives.labels import label_primitives
from motion_primitives.pilot import Pilot, PilotSettings, Sight
from motion_primitives.view import View

__all__ = [
    "BLOCKED",
    "FREE",
    "UNKNOWN",
    "Command",
    "Fault",
    "Guard",
    "GuardSettings",
    "Mode",
    "Pilot",
    "PilotSettings",
    "Primitives",
    "Setpoint",
    "Sight",
    "Target",
    "View",
    "label_primitives",
]
