"""The looks that a world can be drawn in. The command line and the nodes name them without loading the simulator."""

from enum import Enum


class Style(str, Enum):
    CRUDE = "crude"  # one flat colour a class
    RANDOMISED = "randomised"
    UNSEEN = "unseen"  # as random, from the texture and light families that training never gets
