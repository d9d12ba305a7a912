"""Keeps a controller's parameters up to date over MAVLink, which gives no answer for one that the firmware lacks."""

import math
import struct
from itertools import cycle
from typing import Any

from pymavlink.dialects.v20 import all as mavlink

from synfly_flight.links.controller_settings import BLIND_FAIL_SAFES, PILOT_SHUT_OUT, broken_promises, names_in
from synfly_flight.links.link import Status
from synfly_flight.safety.limits import Limits

_ROUND_S = 0.25
_TRIES = 4  # then, if others were answered, the firmware lacks it
_AGAIN_A_ROUND = 2  # of those that matter to engagement, and as many of the rest


class ParameterReader:
    def __init__(self, status: Status) -> None:
        self._status, self._asked_s, self._tries = status, -math.inf, 0
        self._vital = names_in(broken_promises(status.name, Limits()))
        self._others = names_in([*BLIND_FAIL_SAFES[status.name], *PILOT_SHUT_OUT[status.name]])
        self._turns = cycle(self._vital), cycle(self._others)

    def to_ask(self, now_s: float) -> list[str]:
        """First the unknown ones, and then all in turn, so that a change is noticed."""
        if abs(now_s - self._asked_s) < _ROUND_S:
            return []
        status, self._asked_s = self._status, now_s
        unknown = [name for name in self._vital if name not in status.parameters]
        if not status.parameters_read:
            self._tries += status.timeout_parameter in status.parameters
            status.parameters_read = not unknown or self._tries > _TRIES
            return self._others if status.parameters_read else unknown
        return [next(turn) for turn in self._turns for _ in range(_AGAIN_A_ROUND)]

    def take(self, message: Any) -> None:
        """A PARAM_VALUE."""
        # PX4 sends an integer's bytes in the float's place; ArduPilot converts its value.
        bytewise = self._status.name == "PX4" and message.param_type == mavlink.MAV_PARAM_TYPE_INT32
        value = struct.unpack("<i", struct.pack("<f", message.param_value))[0] if bytewise else message.param_value
        if message.param_id in (*self._vital, *self._others) and math.isfinite(value):
            self._status.parameters[message.param_id] = round(value, 6)
