"""The px4_msgs link. No such types can be built for the rclpy wheels, so a bus of real CDR bytes carries them."""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pytest
from px4_types import STORE, TYPES
from rosbags.rosbag2 import Reader

from synfly_core import InputError
from synfly_flight import Setpoint, Target
from synfly_flight.safety.supervisor import Supervisor
from synfly_ros.nodes.px4_link import Px4Link
from synfly_ros.runtime.parameters import AutopilotParameters

SETPOINT, MODE = "/fmu/in/trajectory_setpoint", "/fmu/in/offboard_control_mode"


class Bus:
    def __init__(self):
        self.time_s, self.listeners, self.sent = 50.0, {}, defaultdict(list)

    def now_s(self):
        return self.time_s

    def create_subscription(self, kind, topic, callback, qos):
        self.listeners[topic] = lambda raw: callback(STORE.deserialize_cdr(raw, kind.name))

    def create_publisher(self, kind, topic, qos):
        def publish(message):
            self.sent[topic].append(STORE.deserialize_cdr(STORE.serialize_cdr(message, kind.name), kind.name))

        return SimpleNamespace(publish=publish)

    def deliver(self, topic, message):
        self.listeners[f"/fmu/out/{topic}"](STORE.serialize_cdr(message, message.__msgtype__))


def test_it_streams_engages_and_flies_by_px4s_rules():
    bus = Bus()
    supervisor = Supervisor(Px4Link(bus, bus.now_s, TYPES, "/fmu", 0.5), AutopilotParameters())

    def run(nav_state, landed=False, valid=True):
        bus.sent.clear()
        for _ in range(20):
            bus.time_s += 0.02
            stamp = {"timestamp": round(1e6 * (bus.time_s - 30))}
            bus.deliver("vehicle_status_v1", TYPES.VehicleStatus(arming_state=2, nav_state=nav_state, takeoff_time=9))
            bus.deliver("vehicle_land_detected", TYPES.VehicleLandDetected(landed=landed))
            bus.deliver("vehicle_attitude", TYPES.VehicleAttitude(**stamp, q=np.array([1, 0, 0, 0], "f4")))
            flags = dict.fromkeys(("xy_valid", "z_valid", "v_xy_valid", "v_z_valid"), valid)
            bus.deliver("vehicle_local_position_v1", TYPES.VehicleLocalPosition(**stamp, **flags, z=-1.5))
            supervisor.listen(bus.time_s)
            supervisor.on_setpoint(bus.time_s, bus.time_s, Setpoint(np.array([0.5, 0.0]), 1.7, 0.0))
            supervisor.act(bus.time_s)

    run(nav_state=2)
    assert (len(bus.sent[MODE]), len(bus.sent[SETPOINT]), supervisor.engaged) == (20, 0, False)
    run(nav_state=14, landed=True)
    assert not supervisor.engaged
    assert not bus.sent[SETPOINT][-1].velocity.any()
    run(nav_state=14)
    mode, sent = bus.sent[MODE][-1], bus.sent[SETPOINT][-1]
    assert len(bus.sent[MODE]) == len(bus.sent[SETPOINT]) == 20
    assert (mode.position, mode.velocity, np.isnan(sent.position).all()) == (False, True, True)
    assert (*sent.acceleration, sent.yaw) == pytest.approx((0, 0.5, 0, np.pi / 2))
    assert sent.velocity == pytest.approx([0, 0.2, -0.3], abs=0.02)
    run(nav_state=14, valid=False)
    assert (supervisor.engaged, bus.sent[SETPOINT][-1].velocity.any()) == (False, False)


def test_the_time_out_must_be_vouched_for():
    with pytest.raises(InputError, match="px4_offboard_loss_s"):
        Px4Link(Bus(), float, TYPES, "/fmu", 0.0)


def test_against_a_flight_recorded_from_px4(data):
    bus, states, headings, recorded = Bus(), [], [], []
    link = Px4Link(bus, bus.now_s, TYPES, "/fmu", 0.5)
    with Reader(data / "bags/px4_sitl_db3") as reader:
        for connection, time_ns, raw in reader.messages():
            bus.time_s, message = time_ns * 1e-9, STORE.deserialize_cdr(raw, connection.msgtype)
            assert 0 <= len(raw) - len(STORE.serialize_cdr(message, connection.msgtype)) < 4
            if connection.topic == SETPOINT:
                recorded.append((message, states[-1]))
                continue
            bus.listeners[connection.topic](raw)
            for state in link.poll(bus.time_s):
                states.append(state)
                headings.append(message.heading)
    assert len(states) > 2200
    assert all(state.world_from_body[2, 2] > 0.7 for state in states)
    agreement = np.cos(np.pi / 2 - np.array(headings) - [state.yaw_rad for state in states])
    assert (agreement > 0.999).mean() > 0.98  # the two topics are not sampled together
    positions, velocities = (
        np.array([vars(state)[name] for state in states]) for name in ("position_m", "velocity_world_mps")
    )
    assert positions[:, 2].max() > 2
    # A multicopter leans the way that it speeds up, which a wrong attitude or axis would not show.
    leans = np.array([state.world_from_body[:2, 2] for state in states])[10:-10]
    assert np.corrcoef(leans.ravel(), (velocities[20:] - velocities[:-20])[:, :2].ravel())[0, 1] > 0.5
    # Asked for the velocity that the vehicle had, the link writes what that flight's own planner wrote.
    link.status.in_mode = True
    for _, state in recorded:
        link.send(0, Target(state.velocity_world_mps, np.zeros(3), state.yaw_rad))
    ours, theirs = (np.array([m.velocity for m in sent]) for sent in (bus.sent[SETPOINT], [m for m, _ in recorded]))
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.8
