"""The flight stack, which takes events and answers with commands, and the guard that follows it. None needs ROS."""

from synfly_flight.pilot.command import Command, Fault, Mode, Setpoint
from synfly_flight.pilot.pilot import Pilot, PilotSettings
from synfly_flight.safety.bounds import GuardSettings
from synfly_flight.safety.guard import Guard, Target
from synfly_flight.settings import StackSettings
from synfly_flight.sight import Sight
from synfly_flight.stack import Answer, FlightStack

__all__ = [
    "Answer",
    "Command",
    "Fault",
    "FlightStack",
    "Guard",
    "GuardSettings",
    "Mode",
    "Pilot",
    "PilotSettings",
    "Setpoint",
    "Sight",
    "StackSettings",
    "Target",
]
