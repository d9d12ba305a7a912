"""The supervisor and the MAVLink link against the stand-in, over real sockets and on simulated time."""

import math
import os
import pty
import tty

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from synfly_flight import Setpoint, Target
from synfly_flight.links.mavlink import MavlinkLink
from synfly_ros.nodes.supervisor import Supervisor
from synfly_ros.runtime.parameters import AutopilotParameters
from synfly_sim.quadcopter import Quadcopter
from synfly_sim.stand_in import StandIn

STEP_S = 1 / 60
EAST = Setpoint(np.array([1.0, 0.0]), 1.5, 0.0)


class Bench:
    def __init__(self, rules, port, **settings):
        self.link = MavlinkLink(f"udpin:127.0.0.1:{port}", 0)
        self.supervisor = Supervisor(self.link, AutopilotParameters(**settings))
        self.controller, self.vehicle = (
            StandIn(rules, port),
            Quadcopter(np.array([0, 0, 1.5]), np.random.default_rng(2)),
        )
        self.timeout = "COM_OF_LOSS_T" if rules == "px4" else "GUID_TIMEOUT"
        self.controller.switch(True)
        self.running, self.clock_s = True, 5e8

    def run(self, seconds, setpoint=None):
        for _ in range(round(seconds / STEP_S)):
            self.vehicle.step(self.controller.step(self.vehicle.state, self.vehicle.state), STEP_S)
            self.clock_s += STEP_S
            if self.running:
                self.supervisor.listen(self.clock_s)
                if setpoint:
                    self.supervisor.on_setpoint(self.clock_s, self.clock_s, setpoint)
                self.supervisor.act(self.clock_s)
        return self.vehicle.state


@pytest.fixture(params=["px4", "ardupilot"])
def bench_of(request, port, stack):
    def make(**settings):
        bench = Bench(request.param, port, **settings)
        stack.callback(bench.link.close)
        stack.callback(bench.controller.close)
        stack.callback(lambda: bench.controller.trespasses and pytest.fail(str(bench.controller.trespasses)))
        return bench

    return make


def test_it_engages_follows_and_lets_the_mode_switch_win(bench_of):
    bench = bench_of()
    bench.run(3)
    assert (bench.supervisor.engaged, bench.supervisor.reason) == (True, "holding: avoid is quiet")
    state = bench.run(2, Setpoint(np.array([0.0, 1.0]), 1.8, 1.0))
    assert state.velocity_world_mps[:2] == pytest.approx([0, 2], abs=0.25)
    assert (state.position_m[2], state.yaw_rad) == pytest.approx((1.8, 1.0), abs=0.08)
    bench.controller.switch(False)
    assert bench.run(3, EAST).speed_mps < 0.3
    assert not bench.supervisor.engaged
    bench.controller.switch(True)
    assert bench.run(3).speed_mps < 0.3
    assert bench.supervisor.engaged


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"armed": False}, "not armed"),
        ({"landed_state": mavlink.MAV_LANDED_STATE_ON_GROUND}, "not airborne"),
        ({"landed_state": mavlink.MAV_LANDED_STATE_TAKEOFF}, "not airborne"),
    ],
)
def test_it_waits_for_the_pilot_and_never_takes_over_a_take_off(bench_of, change, reason):
    bench = bench_of()
    vars(bench.controller).update(change)
    assert bench.run(3, EAST).speed_mps < 0.2
    assert bench.supervisor.reason == f"not engaged: {reason}"


def test_it_will_not_engage_while_a_dead_computer_would_fly_on(bench_of):
    bench = bench_of()
    bench.controller.parameters[bench.timeout] = 3.0
    bench.run(3, EAST)
    assert f"{bench.timeout} is 3 s" in bench.supervisor.reason
    assert (bench.supervisor.engaged, bench.controller.setpoints) == (False, 0)
    bench.controller.parameters[bench.timeout] = 0.3
    bench.run(3)
    assert bench.supervisor.engaged


def test_passive_sends_no_setpoint(bench_of):
    bench = bench_of(passive=True)
    bench.run(3, EAST)
    assert (bench.supervisor.reason, bench.controller.setpoints) == ("not engaged: passive", 0)


@pytest.mark.parametrize(("says_stop", "after_s"), [(True, 0.35), (False, 0.85)], ids=["stopped", "killed"])
def test_when_the_node_ends_the_vehicle_stops(bench_of, says_stop, after_s):
    bench = bench_of()
    bench.run(3)
    bench.run(4, EAST)
    bench.running = False
    if says_stop:
        bench.supervisor.stop(bench.clock_s)
    assert bench.run(after_s).speed_mps < 2.8
    assert bench.run(2).speed_mps < 0.5


@pytest.mark.parametrize("jump_s", [-1000, 1e9])
def test_a_jump_of_the_clock_is_survived(bench_of, jump_s):
    bench = bench_of()
    bench.run(3)
    bench.clock_s += jump_s
    assert bench.run(2).speed_mps < 0.2
    assert bench.run(1, EAST).speed_mps > 0.7


def test_a_setpoint_that_was_held_up_is_not_flown(bench_of):
    bench = bench_of()
    bench.run(3)
    bench.supervisor.on_setpoint(bench.clock_s, bench.clock_s - 2, EAST)
    bench.run(0.05)
    assert bench.supervisor.reason == "holding: avoid is quiet"


def test_the_bytes_on_a_serial_port_are_north_east_down_and_for_the_first_multicopter():
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    link, wire = MavlinkLink(os.ttyname(theirs), 921600), open(ours, "r+b", buffering=0)  # noqa: SIM115
    os.write(ours, b"\xfd\x09 line noise \xfe" + bytes(300))
    for system, kind, autopilot in [(255, 6, 8), (3, mavlink.MAV_TYPE_GROUND_ROVER, 3), (9, 2, 3), (4, 2, 12)]:
        mavlink.MAVLink(wire, system, 1).heartbeat_send(kind, autopilot, 0, 0, 0)
    while not link.status.name:
        link.poll(1.0)
    link.send(1.0, Target(np.array([1.0, 2, 0.5]), np.array([0.25, -1, 0]), math.pi / 2))
    parser, heard = mavlink.MAVLink(None), []
    while not heard or heard[-1].get_type() != "SET_POSITION_TARGET_LOCAL_NED":
        heard += parser.parse_buffer(wire.read(4096)) or []
    sent = heard[-1]
    assert (link.status.name, sent.target_system, sent.coordinate_frame, sent.type_mask) == ("ArduCopter", 9, 1, 2055)
    assert (sent.vx, sent.vy, sent.vz, sent.afx, sent.afy, sent.afz, sent.yaw) == (2, 1, -0.5, -1, 0.25, 0, 0)
    wire.close()  # the cable comes out
    os.close(theirs)
    for now_s in range(2, 6):
        assert link.poll(now_s) == []
        link.send(now_s, Target(np.zeros(3), np.zeros(3), 0.0))
    assert "no heartbeat" in link.status.unfit(5.0)
    link.close()
