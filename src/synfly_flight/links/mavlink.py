"""MAVLink to PX4 or ArduCopter, over a serial port or UDP."""

import math
import re
import struct
from pathlib import Path
from typing import Any

from pymavlink import mavutil
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from synfly_core import InputError
from synfly_core.frames import rotation_from_rpy, swap_ned, swap_ned_yaw
from synfly_core.state import VehicleState
from synfly_flight.links.link import StateAssembler, Status
from synfly_flight.safety.guard import Target

VELOCITY_ACCELERATION_YAW = 2055  # the one mask with an acceleration and a closed loop that both controllers accept
_PX4_OFFBOARD, _COPTER_GUIDED = 6, 4
_RATES_HZ = {
    mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED: 50,
    mavlink.MAVLINK_MSG_ID_ATTITUDE: 50,
    mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE: 10,
    mavlink.MAVLINK_MSG_ID_HEARTBEAT: 10,  # for a quick word of the mode switch, where the controller allows it
}
_PARAMETERS = {
    "PX4": ("COM_OF_LOSS_T", "COM_OBL_RC_ACT", "COM_RC_OVERRIDE", "MAN_OVERRIDE_SPD"),
    "ArduCopter": ("GUID_TIMEOUT",),
}
_MULTICOPTERS = {
    getattr(mavlink, f"MAV_TYPE_{kind}")
    for kind in ("QUADROTOR", "COAXIAL", "HEXAROTOR", "OCTOROTOR", "TRICOPTER", "DODECAROTOR", "DECAROTOR")
}
_CHORES_PERIOD_S = 1.0
_MOST_MESSAGES_A_POLL = 200


class MavlinkLink:
    """It talks to the first multicopter that it hears, and to no other."""

    def __init__(self, address: str, baud: int) -> None:
        # pymavlink would replay any other file as a log, or run it.
        if not (re.fullmatch(r"udp(in|out):[\w.-]+:\d{1,5}", address) or Path(address).is_char_device()):
            raise InputError(f"link '{address}' is not a serial port, udpin:HOST:PORT, udpout:HOST:PORT or px4_msgs")
        self._address, self._baud = address, baud
        try:
            self._port = self._open()
        except (OSError, OverflowError, ValueError) as error:
            raise InputError(f"cannot open link '{address}': {error}") from error
        self._mavlink = mavlink.MAVLink(self, srcSystem=1, srcComponent=mavlink.MAV_COMP_ID_ONBOARD_COMPUTER)
        self._mavlink.robust_parsing = True
        self.status = Status(silence=f"no heartbeat from a PX4 or ArduCopter multicopter on {address}")
        self._peer: tuple[int, int] | None = None
        self._assembler, self._chores_s, self._broken = StateAssembler(), -math.inf, False
        self._counts = dict.fromkeys(_RATES_HZ, 0)

    def poll(self, now_s: float) -> list[VehicleState]:
        try:
            for _ in range(_MOST_MESSAGES_A_POLL):
                if self._broken or not (data := self._port.recv(4096)):
                    break
                for message in self._mavlink.parse_buffer(data) or ():
                    self._take(now_s, message)
        except OSError:  # a cable came out
            self._broken = True
        if abs(now_s - self._chores_s) >= _CHORES_PERIOD_S:
            self._chores_s = now_s
            self._chores()
        return self._assembler.take()

    def send(self, now_s: float, target: Target) -> None:
        if self._peer:
            motion = (*swap_ned(target.velocity_world_mps), *swap_ned(target.acceleration_world_mps2))
            self._mavlink.set_position_target_local_ned_send(
                int(1000 * now_s) % 2**32,
                *self._peer,
                mavlink.MAV_FRAME_LOCAL_NED,
                VELOCITY_ACCELERATION_YAW,
                *(0, 0, 0, *motion, swap_ned_yaw(target.yaw_rad), 0),
            )

    def write(self, packet: bytes) -> None:
        """Where the MAVLink encoder puts its packets."""
        self._port.write(packet)

    def close(self) -> None:
        self._port.close()

    def _open(self) -> Any:
        return mavutil.mavlink_connection(self._address, baud=self._baud)

    def _take(self, now_s: float, message: Any) -> None:
        kind, status = message.get_type(), self.status
        if kind == "HEARTBEAT" and self._peer is None:
            self._meet(message)
        if kind == "BAD_DATA" or (message.get_srcSystem(), message.get_srcComponent()) != self._peer:
            return
        if message.get_msgId() in self._counts:
            self._counts[message.get_msgId()] += 1
        if kind == "HEARTBEAT":
            status.heard_s, status.armed = now_s, bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
            px4_main_mode = message.custom_mode >> 16 & 0xFF
            status.in_mode = (
                px4_main_mode == _PX4_OFFBOARD if status.name == "PX4" else message.custom_mode == _COPTER_GUIDED
            )
        elif kind == "EXTENDED_SYS_STATE":
            status.in_air = message.landed_state == mavlink.MAV_LANDED_STATE_IN_AIR
        elif kind == "ATTITUDE":
            self._assembler.attitude(
                message.time_boot_ms / 1000, rotation_from_rpy(message.roll, message.pitch, message.yaw)
            )
        elif kind == "LOCAL_POSITION_NED":
            position, velocity = (message.x, message.y, message.z), (message.vx, message.vy, message.vz)
            self._assembler.position(now_s, message.time_boot_ms / 1000, position, velocity)
        elif kind == "PARAM_VALUE" and message.param_id in _PARAMETERS[status.name]:
            # PX4 sends an integer's bytes in the float's place; ArduPilot converts its value.
            bytewise = status.name == "PX4" and message.param_type == mavlink.MAV_PARAM_TYPE_INT32
            value = struct.unpack("<i", struct.pack("<f", message.param_value))[0] if bytewise else message.param_value
            status.parameters[message.param_id] = round(value, 6)

    def _meet(self, heartbeat: Any) -> None:
        names = {mavlink.MAV_AUTOPILOT_PX4: "PX4", mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: "ArduCopter"}
        if heartbeat.autopilot in names and heartbeat.type in _MULTICOPTERS:
            status, self._peer = self.status, (heartbeat.get_srcSystem(), heartbeat.get_srcComponent())
            status.name, self._mavlink.srcSystem, self._chores_s = names[heartbeat.autopilot], self._peer[0], -math.inf
            status.needs_stream, status.timeout_parameter = status.name == "PX4", _PARAMETERS[status.name][0]
            status.mode_name = "Offboard" if status.name == "PX4" else "Guided"

    def _chores(self) -> None:
        """Once a second, so that a lost packet, a reboot or a changed parameter mends itself."""
        if self._broken:
            try:
                self._port.close()
                self._port, self._broken = self._open(), False
            except OSError:
                return
        self._mavlink.heartbeat_send(
            mavlink.MAV_TYPE_ONBOARD_CONTROLLER, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, mavlink.MAV_STATE_ACTIVE
        )
        if self._peer is None:
            return
        for message_id, rate_hz in _RATES_HZ.items():
            if self._counts[message_id] < rate_hz / 2:
                command = mavlink.MAV_CMD_SET_MESSAGE_INTERVAL
                self._mavlink.command_long_send(*self._peer, command, 0, message_id, 1e6 / rate_hz, 0, 0, 0, 0, 0)
        self._counts = dict.fromkeys(_RATES_HZ, 0)
        for name in _PARAMETERS[self.status.name]:
            self._mavlink.param_request_read_send(*self._peer, name.encode(), -1)
