"""MAVLink to PX4 or ArduCopter, over a serial port or UDP."""

import math
import os
import re
import socket
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from pymavlink import mavutil
from pymavlink.dialects.v20 import all as mavlink

from synfly_core import InputError
from synfly_core.frames import rotation_from_rpy, swap_ned, swap_ned_yaw
from synfly_core.state import VehicleState
from synfly_flight.links import mavlink_estimate
from synfly_flight.links.link import StateAssembler, Status
from synfly_flight.links.mavlink_parameters import ParameterReader
from synfly_flight.safety.guard import Target

VELOCITY_ACCELERATION_YAW = 2055  # the one mask with an acceleration and a closed loop that both controllers accept
_PX4_OFFBOARD, _COPTER_GUIDED = 6, 4
_RATES_HZ = {
    mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED: 50,
    mavlink.MAVLINK_MSG_ID_ATTITUDE: 50,
    mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE: 10,
}
# For a quick word of the mode switch. PX4 keeps its heartbeat to once a second.
_MODE_RATES_HZ = {
    "PX4": {mavlink.MAVLINK_MSG_ID_CURRENT_MODE: 10},
    "ArduCopter": {mavlink.MAVLINK_MSG_ID_HEARTBEAT: 10},
}
_MODES = {"PX4": ("Offboard", "COM_OF_LOSS_T"), "ArduCopter": ("Guided", "GUID_TIMEOUT")}  # each with its time-out
_MULTICOPTERS = {
    getattr(mavlink, f"MAV_TYPE_{kind}")
    for kind in ("QUADROTOR", "COAXIAL", "HEXAROTOR", "OCTOROTOR", "TRICOPTER", "DODECAROTOR", "DECAROTOR")
}
_CHORES_PERIOD_S = 1.0
_MOST_READS_A_POLL = 1000


class MavlinkLink:
    """It talks to the first multicopter that it hears, and to no other."""

    def __init__(self, address: str, baud: int) -> None:
        # pymavlink would replay any other file as a log, or run it.
        if not (re.fullmatch(r"udp(in|out):[\w.-]+:\d{1,5}", address) or Path(address).is_char_device()):
            raise InputError(f"link '{address}' is not a serial port, udpin:HOST:PORT, udpout:HOST:PORT or px4_msgs")
        self._address, self._baud = address, baud
        try:
            if address.startswith("udp"):  # now, since a name server can take seconds
                kind, host, port = address.split(":")
                self._address = f"{kind}:{socket.gethostbyname(host)}:{port}"
            self._port = self._open()
        except (OSError, OverflowError, ValueError) as error:
            raise InputError(f"cannot open link '{address}': {error}") from error
        self._mavlink = mavlink.MAVLink(self, srcSystem=1, srcComponent=mavlink.MAV_COMP_ID_ONBOARD_COMPUTER)
        self._mavlink.robust_parsing = True
        self.status = Status(silence=f"no heartbeat from a PX4 or ArduCopter multicopter on {address}")
        self._peer: tuple[int, int] | None = None
        self._assembler, self._chores_s, self._broken = StateAssembler(self.status), -math.inf, False
        self._estimate = mavlink_estimate.EstimateReader(self.status)
        self._parameters: ParameterReader | None = None
        self._rates_hz: dict[int, int] = {}
        self._counts: Counter[int] = Counter()

    def poll(self, now_s: float) -> list[VehicleState]:
        try:
            for _ in range(_MOST_READS_A_POLL):
                if self._broken or not (data := self._port.recv(4096)):
                    break
                for message in self._mavlink.parse_buffer(data) or ():
                    self._take(now_s, message)
        except OSError:  # a cable came out
            self._broken = True
        if abs(now_s - self._chores_s) >= _CHORES_PERIOD_S:
            self._chores_s = now_s
            self._chores()
        if self._peer and self._parameters:
            for name in self._parameters.to_ask(now_s):
                self._mavlink.param_request_read_send(*self._peer, name.encode(), -1)
        return self._assembler.take(now_s)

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
        """Where the MAVLink encoder puts its packets. One that finds no room is lost, and never waited for."""
        if isinstance(self._port, mavutil.mavudp):
            self._port.write(packet)
            return
        with suppress(OSError):  # pyserial's own write would wait
            os.write(self._port.port.fileno(), packet)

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
        self._counts[message.get_msgId()] += 1
        self._estimate.take(message)
        if kind in ("HEARTBEAT", "CURRENT_MODE"):
            px4_main_mode = message.custom_mode >> 16 & 0xFF
            status.in_mode = (
                px4_main_mode == _PX4_OFFBOARD if status.name == "PX4" else message.custom_mode == _COPTER_GUIDED
            )
        if kind == "HEARTBEAT":
            status.heard_s, status.armed = now_s, bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
        elif kind == "EXTENDED_SYS_STATE":
            status.in_air = message.landed_state == mavlink.MAV_LANDED_STATE_IN_AIR
        elif kind == "ATTITUDE":
            self._assembler.attitude(
                message.time_boot_ms / 1000, rotation_from_rpy(message.roll, message.pitch, message.yaw)
            )
        elif kind == "LOCAL_POSITION_NED":
            position, velocity = (message.x, message.y, message.z), (message.vx, message.vy, message.vz)
            self._assembler.position(now_s, message.time_boot_ms / 1000, position, velocity)
        elif kind == "PARAM_VALUE" and self._parameters:
            self._parameters.take(message)

    def _meet(self, heartbeat: Any) -> None:
        names = {mavlink.MAV_AUTOPILOT_PX4: "PX4", mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: "ArduCopter"}
        if heartbeat.autopilot in names and heartbeat.type in _MULTICOPTERS:
            status, self._peer = self.status, (heartbeat.get_srcSystem(), heartbeat.get_srcComponent())
            status.name, self._mavlink.srcSystem, self._chores_s = names[heartbeat.autopilot], self._peer[0], -math.inf
            status.needs_stream = status.name == "PX4"
            status.mode_name, status.timeout_parameter = _MODES[status.name]
            self._rates_hz = _RATES_HZ | _MODE_RATES_HZ[status.name] | mavlink_estimate.RATES_HZ[status.name]
            self._parameters = ParameterReader(status)

    def _chores(self) -> None:
        """Once a second, so that a lost packet or a reboot mends itself."""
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
        for message_id, rate_hz in self._rates_hz.items():
            if self._counts[message_id] < rate_hz / 2:
                command = mavlink.MAV_CMD_SET_MESSAGE_INTERVAL
                self._mavlink.command_long_send(*self._peer, command, 0, message_id, 1e6 / rate_hz, 0, 0, 0, 0, 0)
        self._counts.clear()
