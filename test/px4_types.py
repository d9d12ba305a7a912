"""px4_msgs of PX4 1.17, built by rosbags from the published field layouts."""

from dataclasses import fields
from types import SimpleNamespace

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

# Each line is a type and then its fields, in wire order. A name in capitals is a constant.
LAYOUTS = {
    "OffboardControlMode": """
        uint64 timestamp
        bool position velocity acceleration attitude body_rate thrust_and_torque direct_actuator""",
    "TrajectorySetpoint": """
        uint32 MESSAGE_VERSION=0
        uint64 timestamp
        float32[3] position velocity acceleration jerk
        float32 yaw yawspeed""",
    "VehicleAttitude": """
        uint32 MESSAGE_VERSION=0
        uint64 timestamp timestamp_sample
        float32[4] q delta_q_reset
        uint8 quat_reset_counter""",
    "VehicleLandDetected": """
        uint32 MESSAGE_VERSION=0
        uint64 timestamp
        bool freefall ground_contact maybe_landed landed in_ground_effect in_descend has_low_throttle
        bool vertical_movement horizontal_movement rotational_movement close_to_ground_or_skipped_check at_rest""",
    "VehicleLocalPosition": """
        uint32 MESSAGE_VERSION=1
        uint64 timestamp timestamp_sample
        bool xy_valid z_valid v_xy_valid v_z_valid
        float32 x y z; float32[2] delta_xy; uint8 xy_reset_counter; float32 delta_z; uint8 z_reset_counter
        float32 vx vy vz z_deriv; float32[2] delta_vxy; uint8 vxy_reset_counter; float32 delta_vz
        uint8 vz_reset_counter; float32 ax ay az heading heading_var unaided_heading delta_heading
        uint8 heading_reset_counter; bool heading_good_for_control; float32 tilt_var; bool xy_global z_global
        uint64 ref_timestamp; float64 ref_lat ref_lon; float32 ref_alt; bool dist_bottom_valid
        float32 dist_bottom dist_bottom_var delta_dist_bottom
        uint8 dist_bottom_reset_counter dist_bottom_sensor_bitfield
        float32 eph epv evh evv; bool dead_reckoning; float32 vxy_max vz_max hagl_min hagl_max_z hagl_max_xy""",
    "VehicleStatus": """
        uint32 MESSAGE_VERSION=1; uint8 ARMING_STATE_ARMED=2 NAVIGATION_STATE_OFFBOARD=14
        uint64 timestamp armed_time takeoff_time
        uint8 arming_state latest_arming_reason latest_disarming_reason; uint64 nav_state_timestamp
        uint8 nav_state_user_intention nav_state executor_in_charge
        uint32 valid_nav_states_mask can_set_nav_states_mask; uint16 failure_detector_status
        uint8 hil_state vehicle_type; bool failsafe failsafe_and_user_took_over; uint8 failsafe_defer_state
        bool gcs_connection_lost; uint8 gcs_connection_lost_counter
        bool high_latency_data_link_lost is_vtol is_vtol_tailsitter in_transition_mode in_transition_to_fw
        uint8 system_type system_id component_id
        bool safety_button_available safety_off power_input_valid usb_connected open_drone_id_system_present
        bool open_drone_id_system_healthy parachute_system_present parachute_system_healthy
        bool rc_calibration_in_progress calibration_enabled pre_flight_checks_pass""",
}
STORE = get_typestore(Stores.ROS2_HUMBLE)


def _build(name, layout):
    """A constructor whose fields default to zero, as rclpy's do."""
    groups = [line.split() for line in layout.replace(";", "\n").strip().splitlines()]
    members = [(kind, field) for kind, *names in groups for field in names]
    STORE.register(get_types_from_msg("\n".join(map(" ".join, members)), f"px4_msgs/msg/{name}"))
    built = STORE.types[f"px4_msgs/msg/{name}"]
    zeros = {field: np.zeros(int(kind[-2]), "f4") if "[" in kind else 0 for kind, field in members if "=" not in field}
    assert set(zeros) <= {field.name for field in fields(built)}

    def construct(**values):
        return built(**zeros | values)

    construct.MESSAGE_VERSION, construct.name = getattr(built, "MESSAGE_VERSION", 0), built.__msgtype__
    return construct


TYPES = SimpleNamespace(**{name: _build(name, layout) for name, layout in LAYOUTS.items()})
