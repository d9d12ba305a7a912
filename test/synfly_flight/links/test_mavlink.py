"""The supervisor and the MAVLink link against the stand-in, over real sockets and on simulated time."""

import math
import os
import pty
import tty
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from synfly_flight import Setpoint, Target
from synfly_flight.links.mavlink import MavlinkLink
from synfly_flight.safety.supervisor import Supervisor
from synfly_ros.runtime.parameters import AutopilotParameters
from synfly_sim.quadcopter import Quadcopter
from synfly_sim.stand_in import SOUND_ESTIMATE, StandIn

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
        self.shift_m, self.states, self.engagements = np.zeros(3), [], 0

    def run(self, seconds, setpoint=None):
        for _ in range(round(seconds / STEP_S)):
            truth, was_engaged = self.vehicle.state, self.supervisor.engaged
            self.vehicle.step(self.controller.step(truth, truth.moved(0.0, self.shift_m)), STEP_S)
            self.states.append(self.vehicle.state)
            self.clock_s += STEP_S
            if self.running:
                self.supervisor.listen(self.clock_s)
                if setpoint:
                    self.supervisor.on_setpoint(self.clock_s, self.clock_s, setpoint)
                self.supervisor.act(self.clock_s)
                self.engagements += self.supervisor.engaged and not was_engaged
        return self.vehicle.state

    def silence(self, seconds, setpoint=None):
        """Nothing of the controller's gets through."""
        self.controller.write = lambda packet: None
        self.run(seconds, setpoint)
        del self.controller.write

    @property
    def farthest_m(self):
        return max(np.hypot(*state.position_m[:2]) for state in self.states)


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
    assert f"{bench.timeout} is 3, so" in bench.supervisor.reason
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


def test_the_fence_stays_through_dropouts_and_mode_switches(bench_of):
    bench = bench_of(fence_radius_m=5)
    for _ in range(3):
        bench.run(7, EAST)
        bench.silence(0.4, EAST)
        bench.run(7, EAST)
        bench.controller.switch(False)
        bench.run(1.2, EAST)
        bench.controller.switch(True)
    assert bench.engagements == 6
    assert 4 < bench.farthest_m < 5.5


def test_the_fence_moves_with_a_jump_of_the_estimate_and_is_lost_in_an_unseen_one(bench_of):
    bench = bench_of(fence_radius_m=5)
    bench.run(3)
    bench.shift_m = np.array([-20.0, 0, 0])
    bench.run(10, EAST)
    assert 4 < bench.farthest_m < 5.3
    bench.controller.estimator_flags = 0
    bench.run(2)
    bench.shift_m, bench.controller.estimator_flags = np.array([-24.0, 0, 0]), SOUND_ESTIMATE
    bench.controller.announce_reset()
    bench.run(5, EAST)
    assert "the fence's place was lost" in bench.supervisor.reason
    assert bench.farthest_m < 5.6


def test_dropouts_do_not_lower_the_floor(bench_of):
    bench = bench_of()
    bench.run(3)
    for _ in range(8):
        bench.run(2, Setpoint(np.zeros(2), bench.vehicle.state.position_m[2] - 0.2, 0.0))
        bench.silence(0.4)
    assert min(state.position_m[2] for state in bench.states) > 1.5 - 0.25


@pytest.mark.parametrize(
    ("rules", "name", "value"),
    [
        ("ardupilot", "GUID_OPTIONS", 32 + 4),
        ("ardupilot", "GUID_OPTIONS", 128),
        ("ardupilot", "WPNAV_ACCEL", 100),
        ("ardupilot", "WP_ACC", 1.0),
        ("ardupilot", "ANGLE_MAX", 1000),
        ("px4", "COM_OBL_RC_ACT", 3),
        ("px4", "COM_OBL_RC_ACT", 1),
        ("px4", "MPC_TILTMAX_AIR", 12.0),
    ],
)
def test_it_will_not_engage_on_a_setting_that_defeats_a_stop(port, rules, name, value):
    bench = Bench(rules, port)
    with closing(bench.link), closing(bench.controller):
        bench.controller.parameters[name] = value
        bench.run(4, EAST)
    assert f"{name} is {value:g}, so" in bench.supervisor.reason
    assert (bench.engagements, bench.controller.setpoints) == (0, 0)


@pytest.mark.parametrize(
    ("lost", "words"),
    [
        (mavlink.ESTIMATOR_POS_HORIZ_REL | mavlink.ESTIMATOR_POS_HORIZ_ABS, "not valid"),
        (mavlink.ESTIMATOR_VELOCITY_HORIZ, "not valid"),
        (mavlink.ESTIMATOR_CONST_POS_MODE, "not valid"),
        (mavlink.ESTIMATOR_PRED_POS_HORIZ_REL | mavlink.ESTIMATOR_PRED_POS_HORIZ_ABS, "lost its source of position"),
    ],
)
def test_an_estimate_that_the_controller_doubts_stops_the_vehicle(bench_of, lost, words):
    bench = bench_of()
    bench.run(3)
    cruising_mps = bench.run(2, EAST).speed_mps
    bench.controller.estimator_flags ^= lost
    assert bench.run(0.5, EAST).speed_mps < cruising_mps - 0.2
    assert (bench.supervisor.engaged, words in bench.supervisor.reason) == (False, True)
    assert bench.supervisor.listen(bench.clock_s) == []


@pytest.mark.parametrize("cause", ["reset", "stalled"])
def test_a_reset_or_a_stall_ends_the_engagement_for_long_enough_to_be_heard(bench_of, cause):
    bench = bench_of()
    bench.run(3)
    bench.run(1, EAST)
    if cause == "reset":
        bench.controller.announce_reset()
    else:
        bench.running = False
        bench.run(0.3)
        bench.running = True
    bench.run(0.2, EAST)
    assert (bench.supervisor.engaged, bench.supervisor.troubled) == (False, True)
    bench.run(0.25, EAST)
    assert not bench.supervisor.engaged
    assert bench.run(2).speed_mps < 0.3
    assert bench.engagements == 2


def test_a_flick_of_the_mode_switch_is_seen(bench_of):
    bench = bench_of()
    bench.run(3.1)
    bench.controller.switch(False)
    bench.run(0.3)
    bench.controller.switch(True)
    bench.run(2)
    assert bench.engagements == 2


def test_an_estimator_without_a_twist_is_flown_by(bench_of):
    bench = bench_of(odometry_source="estimator")
    for step in range(360):
        state = bench.run(STEP_S, EAST if step > 200 else None)
        estimate = replace(state, time_s=bench.clock_s, velocity_world_mps=np.zeros(3))
        bench.supervisor.on_estimate(bench.clock_s, estimate)
    assert (bench.supervisor.reason, state.speed_mps > 2) == ("engaged: following avoid", True)


def test_a_serial_port_that_nobody_reads_never_holds_up_the_loop():
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    with closing(MavlinkLink(os.ttyname(theirs), 921600)) as link:
        for _ in range(2000):
            link.write(bytes(200))
        assert 0 < len(os.read(ours, 10**6)) < 2000 * 200
    os.close(ours)
    os.close(theirs)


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
    assert "no heartbeat" in link.status.unheard(5.0)
    link.close()
