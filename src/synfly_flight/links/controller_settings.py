"""The flight controllers' parameters that bear on synfly's promises, and what is wrong with their values.

The meanings are those of PX4 1.16 and ArduCopter 4.7. A parameter that a firmware lacks is passed over.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from synfly_core.frames import GRAVITY_MPS2
from synfly_flight.safety.limits import Limits

MAX_SETPOINT_TIMEOUT_S = 0.5


class Rule(NamedTuple):
    name: str
    is_bad: Callable[[float], bool]
    harm: str  # with its remedy
    enabled_by: str = ""  # another parameter, which must be above 0 for this one to act


def _among(*values: int) -> Callable[[float], bool]:
    return lambda value: value in values


def _has_bit(bit: int) -> Callable[[float], bool]:
    return lambda value: bool(int(value) >> bit & 1)


def _below(least: float) -> Callable[[float], bool]:
    return lambda value: 0 < value < least  # 0 leaves the limit to another parameter


def broken_promises(controller: str, limits: Limits) -> list[Rule]:
    """With any of these the vehicle would not stop, or not fly what was judged, so synfly does not engage."""
    tilt_deg = math.ceil(math.degrees(math.atan(limits.max_acceleration_mps2 / GRAVITY_MPS2)))

    def timeout(name: str) -> Rule:
        harm = "the last setpoint would fly that many seconds if this computer died"
        return Rule(name, lambda value: not value <= MAX_SETPOINT_TIMEOUT_S, f"{harm}: set it to 0.5 or less")

    def at_least(name: str, least: float, limit: str) -> Rule:
        return Rule(name, _below(least), f"the vehicle could not fly {limit}: set it to {least:g} or more")

    if controller == "PX4":
        return [
            timeout("COM_OF_LOSS_T"),
            Rule(
                "COM_OBL_RC_ACT",
                lambda value: value not in (0, 4, 5),
                "on a lost stream the vehicle would not stop where it is: set it to 0 (Position), 4 (Land) or 5 (Hold)",
            ),
            at_least("MPC_TILTMAX_AIR", tilt_deg, "max_acceleration_mps2"),
        ]
    return [
        timeout("GUID_TIMEOUT"),
        Rule("GUID_OPTIONS", _has_bit(5), "the vehicle would coast and not stop: clear bit 5 (32)"),
        Rule("GUID_OPTIONS", _has_bit(7), "weathervaning would turn the camera away: clear bit 7 (128)"),
        at_least("WPNAV_ACCEL", 100 * limits.brake_mps2, "brake_mps2"),
        at_least("WP_ACC", limits.brake_mps2, "brake_mps2"),
        at_least("ANGLE_MAX", 100 * tilt_deg, "max_acceleration_mps2"),
        at_least("ATC_ANGLE_MAX", tilt_deg, "max_acceleration_mps2"),
        at_least("PSC_ANGLE_MAX", tilt_deg, "max_acceleration_mps2"),
    ]


def _returns(name: str, values: Sequence[int], cause: str, instead: str, enabled_by: str = "") -> Rule:
    return Rule(
        name, _among(*values), f"on {cause} the vehicle climbs or flies home blind: set it to {instead}", enabled_by
    )


BLIND_FAIL_SAFES = {
    "PX4": [
        _returns("NAV_RCL_ACT", [2], "a lost transmitter", "1 (Hold) or 3 (Land)"),
        _returns("NAV_DLL_ACT", [2], "a lost ground station", "1 (Hold) or 3 (Land)"),
        _returns("COM_LOW_BAT_ACT", [1, 3], "a low battery", "2 (Land)"),
        _returns("COM_FLTT_LOW_ACT", [3], "little flight time left", "1 (Warning)"),
        _returns("GF_ACTION", [3], "a breach of its geofence", "2 (Hold) or 5 (Land)"),
        _returns("COM_WIND_MAX_ACT", [3], "high wind", "2 (Hold) or 5 (Land)", "COM_WIND_MAX"),
        _returns("COM_POS_LOW_ACT", [3], "a poor position in Hold", "2 (Hold) or 5 (Land)", "COM_POS_LOW_EPH"),
        _returns("COM_IMB_PROP_ACT", [1], "an unbalanced propeller", "2 (Land)"),
        _returns("COM_ACT_FAIL_ACT", [3], "a failed motor", "2 (Land)"),
        Rule("COM_FLT_TIME_MAX", lambda value: value > 0, "after that time the vehicle flies home blind: set it to -1"),
    ],
    "ArduCopter": [
        _returns("FS_THR_ENABLE", [1, 2, 4, 5, 6], "a lost transmitter", "3 (Land)"),
        _returns("FS_GCS_ENABLE", [1, 2, 3, 4, 6], "a lost ground station", "5 (Land)"),
        _returns("BATT_FS_LOW_ACT", [2, 3, 4, 6], "a low battery", "1 (Land)"),
        _returns("BATT_FS_CRT_ACT", [2, 3, 4, 6], "a critical battery", "1 (Land)"),
        _returns("FENCE_ACTION", [1, 3, 5], "a breach of its fence", "4 (Brake) or 2 (Land)", "FENCE_ENABLE"),
        _returns("FS_DR_ENABLE", [2, 3, 4, 6], "a lost position", "1 (Land)"),
    ],
}
_FLIES_ON = "the vehicle flies on without its transmitter"
PILOT_SHUT_OUT = {
    "PX4": [
        Rule("COM_RC_OVERRIDE", lambda value: not int(value) & 2, "the sticks are ignored in Offboard: set it to 3"),
        Rule("MAN_OVERRIDE_SPD", lambda value: value < 0, "the sticks are ignored: set it to 1"),
        Rule("COM_RC_IN_MODE", _among(4), "the transmitter is ignored: set it to 0"),
        Rule("COM_RCL_EXCEPT", _has_bit(2), f"{_FLIES_ON}: clear bit 2 (4)"),
    ],
    "ArduCopter": [
        Rule("FS_THR_ENABLE", _among(0), f"{_FLIES_ON}: set it to 3 (Land)"),
        Rule("FS_OPTIONS", _has_bit(2), f"{_FLIES_ON}: clear bit 2 (4)"),
    ],
}


def names_in(rules: Sequence[Rule]) -> list[str]:
    return list(dict.fromkeys(name for rule in rules for name in (rule.name, rule.enabled_by) if name))


def findings(rules: Sequence[Rule], parameters: Mapping[str, float]) -> list[str]:
    """A sentence for each rule that the parameters break."""
    return [
        f"{rule.name} is {parameters[rule.name]:g}, so {rule.harm}"
        for rule in rules
        if rule.name in parameters and rule.is_bad(parameters[rule.name]) and parameters.get(rule.enabled_by, 1) > 0
    ]
