"""What a controller says of its own estimate over MAVLink. LOCAL_POSITION_NED itself says nothing."""

import re
from typing import Any

from pymavlink.dialects.v20 import all as mavlink

from synfly_flight.links.link import DEAD_RECKONING, NOT_VALID, Status

# PX4's ESTIMATOR_STATUS and ArduPilot's EKF_STATUS_REPORT share their first ten flags. One of each group is needed.
_NEEDED = (
    mavlink.ESTIMATOR_ATTITUDE,
    mavlink.ESTIMATOR_VELOCITY_HORIZ,
    mavlink.ESTIMATOR_VELOCITY_VERT,
    mavlink.ESTIMATOR_POS_HORIZ_REL | mavlink.ESTIMATOR_POS_HORIZ_ABS,
    mavlink.ESTIMATOR_POS_VERT_ABS | mavlink.ESTIMATOR_POS_VERT_AGL,
)
_AIDED = mavlink.ESTIMATOR_PRED_POS_HORIZ_REL | mavlink.ESTIMATOR_PRED_POS_HORIZ_ABS
_GPS_GLITCH = {"ESTIMATOR_STATUS": mavlink.ESTIMATOR_GPS_GLITCH, "EKF_STATUS_REPORT": 1 << 15}
_ARDUPILOT_RESET = re.compile("EKF primary changed|lane switch|emergency yaw reset")  # it sends no counter

RATES_HZ = {
    "PX4": {mavlink.MAVLINK_MSG_ID_ESTIMATOR_STATUS: 10, mavlink.MAVLINK_MSG_ID_ODOMETRY: 10},
    "ArduCopter": {mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT: 10},
}


class EstimateReader:
    def __init__(self, status: Status) -> None:
        self._status, self._was_aided = status, False

    def take(self, message: Any) -> None:
        """Any message of the controller's."""
        kind, status = message.get_type(), self._status
        if kind in _GPS_GLITCH:
            status.unsound = self._flaw(message.flags, _GPS_GLITCH[kind])
        elif kind == "ODOMETRY":
            status.count_resets(message.reset_counter)
        elif kind == "STATUSTEXT" and _ARDUPILOT_RESET.search(message.text):
            status.resets += 1

    def _flaw(self, flags: int, gps_glitch: int) -> str:
        self._was_aided |= bool(flags & _AIDED)
        # PX4 flags a constant position whenever it rests on the ground, too.
        if not all(flags & group for group in _NEEDED) or (self._status.in_air and flags & mavlink.EKF_CONST_POS_MODE):
            return NOT_VALID
        if flags & gps_glitch:
            return "the controller reports a GPS glitch"
        return DEAD_RECKONING if self._was_aided and not flags & _AIDED else ""
