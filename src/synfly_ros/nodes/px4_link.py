"""px4_msgs to PX4's uXRCE-DDS bridge."""

from collections.abc import Callable
from typing import Any

import numpy as np

from synfly_core import InputError
from synfly_core.frames import rotation_from_quaternion, swap_ned, swap_ned_yaw
from synfly_core.state import VehicleState
from synfly_flight import Target
from synfly_flight.links.link import DEAD_RECKONING, NOT_VALID, StateAssembler, Status
from synfly_ros.runtime.node import NEWEST, STREAM

_UNUSED = np.full(3, np.nan, np.float32)
_RESET_PARTS = "xy", "z", "vxy", "vz", "heading"


def topic(namespace: str, name: str, message_type: Any) -> str:
    version = getattr(message_type, "MESSAGE_VERSION", 0)
    return f"{namespace.rstrip('/')}/{name}" + (f"_v{version}" if version else "")


class Px4Link:
    """`types` is `px4_msgs.msg`. The bridge serves no parameters, so the user vouches for `COM_OF_LOSS_T`."""

    def __init__(
        self,
        node: Any,
        clock_s: Callable[[], float],
        types: Any,
        namespace: str,
        offboard_loss_s: float,
        take_in: Callable[[], None] = lambda: None,
    ) -> None:
        """`take_in` runs the node's waiting callbacks."""
        if not offboard_loss_s:
            raise InputError("the bridge cannot read COM_OF_LOSS_T: set px4_offboard_loss_s to its value")
        self._clock_s, self._types, self._take_in = clock_s, types, take_in
        self._took_off = self._landed = False
        silence = f"nothing on {topic(namespace, 'out/vehicle_status', types.VehicleStatus)}: does px4_msgs match PX4?"
        self.status = Status(silence, "PX4", "Offboard", True, "COM_OF_LOSS_T")
        self.status.parameters, self.status.parameters_read = {"COM_OF_LOSS_T": offboard_loss_s}, True
        self._assembler = StateAssembler(self.status)
        for name, kind, take in (
            ("vehicle_status", types.VehicleStatus, self._on_status),
            ("vehicle_land_detected", types.VehicleLandDetected, self._on_landed),
            ("vehicle_attitude", types.VehicleAttitude, self._on_attitude),
            ("vehicle_local_position", types.VehicleLocalPosition, self._on_position),
        ):
            node.create_subscription(kind, topic(namespace, f"out/{name}", kind), take, NEWEST)
        self._mode, self._setpoint = (
            node.create_publisher(kind, topic(namespace, f"in/{name}", kind), STREAM)
            for name, kind in (
                ("offboard_control_mode", types.OffboardControlMode),
                ("trajectory_setpoint", types.TrajectorySetpoint),
            )
        )

    def poll(self, now_s: float) -> list[VehicleState]:
        self._take_in()
        return self._assembler.take(now_s)

    def send(self, now_s: float, target: Target) -> None:
        """PX4 watches only the mode message, so it never goes without a setpoint. A timestamp of 0 means on arrival."""
        self._mode.publish(self._types.OffboardControlMode(timestamp=0, velocity=True, acceleration=True))
        if self.status.in_mode:  # in any other mode, PX4's own flight task writes this topic
            setpoint = self._types.TrajectorySetpoint(
                timestamp=0,
                position=_UNUSED,
                velocity=swap_ned(target.velocity_world_mps).astype(np.float32),
                acceleration=swap_ned(target.acceleration_world_mps2).astype(np.float32),
                jerk=_UNUSED,
                yaw=swap_ned_yaw(target.yaw_rad),
                yawspeed=float("nan"),
            )
            self._setpoint.publish(setpoint)

    def close(self) -> None:
        """The node's own end closes the topics."""

    def _on_status(self, message: Any) -> None:
        status, self._took_off = self.status, message.takeoff_time > 0
        status.heard_s, status.armed = self._clock_s(), message.arming_state == message.ARMING_STATE_ARMED
        status.in_mode, status.in_air = (
            message.nav_state == message.NAVIGATION_STATE_OFFBOARD,
            self._took_off and not self._landed,
        )

    def _on_landed(self, message: Any) -> None:
        self._landed = message.landed
        self.status.in_air = self._took_off and not self._landed

    def _on_attitude(self, message: Any) -> None:
        w, x, y, z = map(float, message.q)
        self._assembler.attitude(message.timestamp * 1e-6, rotation_from_quaternion(x, y, z, w))

    def _on_position(self, message: Any) -> None:
        valid = message.xy_valid and message.z_valid and message.v_xy_valid and message.v_z_valid
        self.status.unsound = NOT_VALID if not valid else DEAD_RECKONING if message.dead_reckoning else ""
        self.status.count_resets([getattr(message, f"{part}_reset_counter") for part in _RESET_PARTS])
        if valid:
            position, velocity = (message.x, message.y, message.z), (message.vx, message.vy, message.vz)
            self._assembler.position(self._clock_s(), message.timestamp * 1e-6, position, velocity)
