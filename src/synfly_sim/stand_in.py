"""A stand-in flight controller that speaks real MAVLink on loopback, by PX4's rules or by ArduCopter's.

The rules are those of PX4's `mavlink_receiver.cpp` and ArduCopter's `GCS_MAVLink_Copter.cpp` and `mode_guided.cpp`.
It stands in for their handling of setpoints, modes, time-outs and estimator flags, and for nothing else.
"""

import math
import socket
import struct
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from pymavlink.dialects.v20 import all as mavlink
from transforms3d.euler import mat2euler

from synfly_core.frames import swap_ned, swap_ned_attitude, swap_ned_yaw
from synfly_core.state import VehicleState
from synfly_flight import Target

_SYSTEM = 7
_BOOTED_S = 123.0  # its stamps count from its boot
_IGNORES_POSITION, _IGNORES_VELOCITY, _IGNORES_ACCELERATION, _FORCE, _IGNORES_YAW = 0x7, 0x38, 0x1C0, 0x200, 0x400
# A mode for flying by hand, and the one that follows setpoints: Position and Offboard, or Loiter and Guided.
_MODES = {"px4": (3 << 16, 6 << 16), "ardupilot": (5, 4)}
_PARAMETERS: dict[str, dict[str, float]] = {  # as the manual advises
    "px4": {"COM_OF_LOSS_T": 0.5, "COM_OBL_RC_ACT": 0, "COM_RC_OVERRIDE": 3, "NAV_RCL_ACT": 1, "MPC_TILTMAX_AIR": 45.0},
    "ardupilot": {"GUID_TIMEOUT": 0.5, "GUID_OPTIONS": 0, "FS_THR_ENABLE": 3},
}
SOUND_ESTIMATE = 0x33F  # attitude, velocities, positions, and a source for them


class StandIn:
    """It starts armed, in the air and hovering. `switch` is the mode switch of the pilot's transmitter."""

    def __init__(self, rules: Literal["px4", "ardupilot"], port: int) -> None:
        self._px4, self._modes, self._companion = rules == "px4", _MODES[rules], ("127.0.0.1", port)
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self._mavlink = mavlink.MAVLink(self, srcSystem=_SYSTEM, srcComponent=mavlink.MAV_COMP_ID_AUTOPILOT1)
        self._mavlink.robust_parsing = True
        self.parameters = dict(_PARAMETERS[rules])
        self.estimator_flags, self._resets = SOUND_ESTIMATE, 0
        self.armed, self.landed_state, self.following = True, mavlink.MAV_LANDED_STATE_IN_AIR, False
        self.trespasses: list[str] = []  # what a companion computer must never do
        self.setpoints = 0
        self.announced = False  # `following`, as of the last heartbeat
        self._wanted, self._stream_s = False, -math.inf
        self._setpoint: Any = None
        self._periods_s, self._due_s = {mavlink.MAVLINK_MSG_ID_HEARTBEAT: 1.0}, dict[int, float]()

    def switch(self, on: bool) -> None:
        self._wanted, self.following = on, on and self.following

    def announce_reset(self) -> None:
        """Say that the estimate was reset, as the firmware would."""
        self._resets += 1
        if not self._px4:
            self._mavlink.statustext_send(mavlink.MAV_SEVERITY_WARNING, b"EKF primary changed:1")

    def step(self, truth: VehicleState, estimate: VehicleState) -> Target:
        """Exchange messages, and return what the velocity loop is to fly."""
        now_s = truth.time_s
        with suppress(BlockingIOError, ConnectionRefusedError):
            while True:
                for message in self._mavlink.parse_buffer(self._socket.recv(65535)) or ():
                    self._take(now_s, message)
        streaming = now_s - self._stream_s <= self.parameters["COM_OF_LOSS_T" if self._px4 else "GUID_TIMEOUT"]
        if self._wanted and (streaming or not self._px4):
            self._wanted, self.following, self._setpoint = False, True, None
        if self._px4 and not streaming:
            # The fail-safe leaves Offboard, but the switch is still there, so a stream that returns is followed.
            self._wanted, self.following = self._wanted or self.following, False
        self._report(now_s, estimate)
        if self.following and streaming and self._setpoint:
            return _target(self._setpoint, estimate)
        return Target(np.zeros(3), np.zeros(3), truth.yaw_rad)

    def write(self, packet: bytes) -> None:
        """Where the MAVLink encoder puts its packets."""
        self._socket.sendto(packet, self._companion)

    def close(self) -> None:
        self._socket.close()

    def _take(self, now_s: float, message: Any) -> None:
        kind = message.get_type()
        if getattr(message, "target_system", _SYSTEM) not in (0, _SYSTEM) or kind in ("HEARTBEAT", "BAD_DATA"):
            return
        if kind == "SET_POSITION_TARGET_LOCAL_NED":
            self._take_setpoint(now_s, message)
        elif kind == "COMMAND_LONG" and message.command == mavlink.MAV_CMD_SET_MESSAGE_INTERVAL:
            if not (self._px4 and message.param1 == mavlink.MAVLINK_MSG_ID_HEARTBEAT):
                self._periods_s[int(message.param1)] = message.param2 * 1e-6
        elif kind != "PARAM_REQUEST_READ":
            self.trespasses.append(kind)
        elif (value := self.parameters.get(message.param_id)) is not None:
            whole = self._px4 and isinstance(value, int)
            sent = struct.unpack("<f", struct.pack("<i", value))[0] if whole else value
            kind = mavlink.MAV_PARAM_TYPE_INT32 if whole else mavlink.MAV_PARAM_TYPE_REAL32
            self._mavlink.param_value_send(message.param_id.encode(), sent, kind, len(self.parameters), 65535)

    def _take_setpoint(self, now_s: float, message: Any) -> None:
        self.setpoints += 1
        mask = message.type_mask
        position, velocity, acceleration = (
            mask & bits for bits in (_IGNORES_POSITION, _IGNORES_VELOCITY, _IGNORES_ACCELERATION)
        )
        if not all(
            map(math.isfinite, (message.vx, message.vy, message.vz, message.afx, message.afy, message.afz, message.yaw))
        ):
            self.trespasses.append("NaN in a setpoint")
            return
        usable = message.coordinate_frame == mavlink.MAV_FRAME_LOCAL_NED and not mask & _FORCE
        if self._px4:  # it takes each axis on its own, counts the stream in any mode, and obeys only in Offboard
            if usable and (position, velocity, acceleration) != (
                _IGNORES_POSITION,
                _IGNORES_VELOCITY,
                _IGNORES_ACCELERATION,
            ):
                self._stream_s, self._setpoint = now_s, message
        elif self.following:  # one ignored axis ignores all three, and what it cannot use stops the vehicle
            if self.landed_state == mavlink.MAV_LANDED_STATE_TAKEOFF:
                self.trespasses.append("a setpoint took over the take-off")
            message.type_mask |= (
                sum(bits for bits in (_IGNORES_POSITION, _IGNORES_VELOCITY, _IGNORES_ACCELERATION) if mask & bits)
                & ~mask
            )
            usable = usable and (not velocity or bool(position) != bool(acceleration))
            self._stream_s, self._setpoint = now_s, message if usable else None

    def _report(self, now_s: float, state: VehicleState) -> None:
        boot_ms, send = round(1000 * (now_s + _BOOTED_S)), self._mavlink
        for message_id, period_s in sorted(self._periods_s.items()):
            due_s = self._due_s.get(message_id, now_s)
            if now_s < due_s:
                continue
            self._due_s[message_id] = max(due_s + period_s, now_s)
            if message_id == mavlink.MAVLINK_MSG_ID_HEARTBEAT:
                self.announced = self.following
                autopilot = mavlink.MAV_AUTOPILOT_PX4 if self._px4 else mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA
                flags = mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED | self.armed * mavlink.MAV_MODE_FLAG_SAFETY_ARMED
                send.heartbeat_send(
                    mavlink.MAV_TYPE_QUADROTOR, autopilot, flags, self._modes[self.following], mavlink.MAV_STATE_ACTIVE
                )
            elif message_id == mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE:
                send.extended_sys_state_send(mavlink.MAV_VTOL_STATE_UNDEFINED, self.landed_state)
            elif message_id == mavlink.MAVLINK_MSG_ID_ATTITUDE:
                send.attitude_send(boot_ms, *mat2euler(swap_ned_attitude(state.world_from_body)), 0, 0, 0)
            elif message_id == mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED:
                send.local_position_ned_send(boot_ms, *swap_ned(state.position_m), *swap_ned(state.velocity_world_mps))
            elif self._px4:
                self._report_as_px4(message_id, boot_ms)
            elif message_id == mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT:
                send.ekf_status_report_send(self.estimator_flags, 0, 0, 0, 0, 0)

    def _report_as_px4(self, message_id: int, boot_ms: int) -> None:
        """Only the fields that synfly reads are filled."""
        send, mode = self._mavlink, self._modes[self.following]
        if message_id == mavlink.MAVLINK_MSG_ID_ESTIMATOR_STATUS:
            send.estimator_status_send(1000 * boot_ms, self.estimator_flags, *[0.0] * 8)
        elif message_id == mavlink.MAVLINK_MSG_ID_CURRENT_MODE:
            self.announced = self.following
            send.current_mode_send(0, mode, mode)
        elif message_id == mavlink.MAVLINK_MSG_ID_ODOMETRY:
            frame, unknown = mavlink.MAV_FRAME_LOCAL_NED, [math.nan] * 21
            send.odometry_send(
                1000 * boot_ms, frame, frame, 0, 0, 0, [1, 0, 0, 0], 0, 0, 0, 0, 0, 0, unknown, unknown, self._resets
            )


def _target(setpoint: Any, state: VehicleState) -> Target:
    """An axis with neither a position nor a velocity is open loop."""
    used = (setpoint.type_mask >> np.arange(9) & 1).reshape(3, 3) == 0
    velocity = np.where(used[1], (setpoint.vx, setpoint.vy, setpoint.vz), ~used[0] * swap_ned(state.velocity_world_mps))
    velocity += used[0] * (np.array([setpoint.x, setpoint.y, setpoint.z]) - swap_ned(state.position_m))
    acceleration = used[2] * (setpoint.afx, setpoint.afy, setpoint.afz)
    yaw_rad = state.yaw_rad if setpoint.type_mask & _IGNORES_YAW else swap_ned_yaw(setpoint.yaw)
    return Target(swap_ned(velocity), swap_ned(acceleration), yaw_rad)
