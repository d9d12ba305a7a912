"""The whole chain as separate processes: sim with a stand-in controller, avoid, and autopilot."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticArray

from synfly_core.processes import child, python
from synfly_ros.nodes.sim import SimNode
from synfly_ros.runtime.node import RELIABLE, spinning

pytestmark = pytest.mark.xdist_group("real time")
ENGAGED = "engaged: following avoid"


class Vehicle:
    def __init__(self, stack, arguments):
        self.arguments, self.status = arguments, {}
        self.avoid, self.autopilot = (
            stack.enter_context(child(python("synfly", "node", name, *arguments))) for name in ("avoid", "autopilot")
        )
        self.sim = SimNode()
        self.sim.create_subscription(DiagnosticArray, "/diagnostics", self._note, RELIABLE)
        self.spin = stack.enter_context(spinning(self.sim))

    def _note(self, message):
        self.status[message.status[0].name.rpartition("/")[2]] = message.status[0].message

    def until(self, condition):
        deadline = time.monotonic() + 150
        while not condition():
            assert time.monotonic() < deadline, self.status
            self.spin()

    def wait(self, seconds):
        end_s = self.truth.time_s + seconds
        self.until(lambda: self.truth.time_s > end_s)

    def doctor(self, *extra):
        command = [sys.executable, "-m", "synfly", "doctor", "--json", *self.arguments, *extra]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as doctor:
            self.until(lambda: doctor.poll() is not None)
            result = json.loads(doctor.stdout.read())
        assert doctor.returncode == (not result["ok"])
        return {check["name"]: check for check in result["checks"]}

    @property
    def truth(self):
        return self.sim.simulator.truth


@pytest.fixture
def vehicle_of(graph, stack, port):
    def make(rules, **parameters):
        link = {"stand_in": rules, "stand_in_port": port, "link": f"udpin:127.0.0.1:{port}", "image_size": [128, 96]}
        return Vehicle(stack, graph(**link, **parameters))

    return make


@pytest.fixture
def open_field(tmp_path):
    """With the model that sets off at once, since these tests are about the guard."""
    (tmp_path / "field.yaml").write_text("size_m: [900, 30]\ncourse_m: 800")
    return {"world": str(tmp_path / "field.yaml"), "seed": 1, "model": "collision"}


@pytest.mark.parametrize(("rules", "source"), [("px4", "estimator"), ("ardupilot", "controller")])
def test_a_course_through_avoid_and_autopilot(vehicle_of, rules, source):
    """The estimator's world is turned 70 degrees and shifted 5 m from the controller's."""
    vehicle, heights = vehicle_of(rules, odometry_source=source, seed=2), []
    vehicle.until(lambda: heights.append(vehicle.truth.position_m[2]) or vehicle.sim.simulator.referee.verdict)
    verdict = vehicle.sim.simulator.referee.verdict
    assert verdict.outcome == "goal", vehicle.status
    assert verdict.distance_m < 50  # a route may make a detour
    assert 3 < verdict.max_speed_mps < 1.05 * 3.5
    assert 1.25 < min(heights) <= max(heights) < 1.75
    assert not vehicle.sim.stand_in.trespasses


def test_the_mode_switch_a_killed_avoid_and_a_stopped_autopilot(vehicle_of, open_field):
    vehicle = vehicle_of("ardupilot", **open_field)
    vehicle.until(lambda: vehicle.truth.speed_mps > 3)
    vehicle.sim.mode_switch = False
    vehicle.until(lambda: vehicle.status["avoid"] == "waiting: not engaged" and vehicle.truth.speed_mps < 0.3)
    vehicle.sim.mode_switch = True
    vehicle.until(lambda: vehicle.truth.speed_mps > 3)
    vehicle.avoid.kill()
    vehicle.wait(3)
    assert (vehicle.status["autopilot"], vehicle.truth.speed_mps < 0.3) == ("holding: avoid is quiet", True)
    vehicle.autopilot.terminate()
    vehicle.until(lambda: vehicle.autopilot.poll() is not None)
    assert vehicle.autopilot.returncode == 0


def test_a_stalled_node_leaves_no_gap_in_the_stream_and_the_old_goal_is_dropped(vehicle_of, open_field):
    vehicle = vehicle_of("px4", **open_field)
    vehicle.until(lambda: vehicle.truth.speed_mps > 3)
    vehicle.sim.sends_goal = False
    vehicle.autopilot.send_signal(signal.SIGSTOP)
    following, end_s = [], vehicle.truth.time_s + 3
    vehicle.until(lambda: following.append(vehicle.sim.stand_in.following) or vehicle.truth.time_s > end_s)
    assert (all(following), vehicle.truth.speed_mps < 0.5) == (True, True)
    vehicle.autopilot.send_signal(signal.SIGCONT)
    vehicle.until(lambda: vehicle.status == vehicle.status | {"avoid": "waiting: no goal", "autopilot": ENGAGED})
    vehicle.wait(1)
    assert vehicle.truth.speed_mps < 0.3


def test_a_stalled_guard_trips_the_fail_safe_and_the_old_goal_is_dropped(vehicle_of, open_field):
    vehicle = vehicle_of("px4", **open_field)
    vehicle.until(lambda: vehicle.truth.speed_mps > 3)
    vehicle.sim.sends_goal = False
    (guard,) = psutil.Process(vehicle.autopilot.pid).children()
    guard.suspend()
    try:
        vehicle.wait(3)
        assert (vehicle.sim.stand_in.following, vehicle.truth.speed_mps < 0.5) == (False, True)
    finally:
        guard.resume()
    vehicle.until(lambda: vehicle.status == vehicle.status | {"avoid": "waiting: no goal", "autopilot": ENGAGED})
    guard.kill()
    vehicle.until(lambda: vehicle.autopilot.poll() is not None)
    assert vehicle.autopilot.returncode == 2


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_end_of_the_node_sends_a_stop(vehicle_of, open_field, ending):
    vehicle = vehicle_of("ardupilot", use_sim_time=False, **open_field)
    vehicle.until(lambda: vehicle.truth.speed_mps > 3)
    vehicle.sim.stand_in.parameters["GUID_TIMEOUT"] = 60.0  # so only a stop can stop it
    vehicle.autopilot.send_signal(ending)
    vehicle.until(lambda: vehicle.autopilot.poll() is not None)
    vehicle.wait(3)
    assert vehicle.sim.stand_in.following
    assert vehicle.truth.speed_mps < 0.4


def test_doctor_passes_a_sound_vehicle_and_names_each_remedy(vehicle_of, open_field):
    vehicle = vehicle_of("px4", odometry_source="estimator", **open_field)
    vehicle.until(lambda: vehicle.truth.speed_mps > 3)
    checks = vehicle.doctor("-p", "timeout_s:=0.6")
    assert all(check["ok"] for check in checks.values()), checks
    assert checks["twist frame"]["detail"] == "taken as in the body frame"
    assert {
        "image rate",
        "image QoS",
        "odometry stamps",
        "calibration",
        "provider",
        "latency",
        "setpoint time-out",
    } < set(checks)
    assert "set twist_frame to body" in vehicle.doctor("-p", "twist_frame:=world")["twist frame"]["detail"]
    vehicle.sim.stand_in.parameters.update(COM_RC_OVERRIDE=1, COM_OBL_RC_ACT=7, NAV_RCL_ACT=2)
    vehicle.wait(3)
    checks = vehicle.doctor("-r", "image:=elsewhere")
    for name, remedy in {
        "image rate": "-r image:=",
        "pilot's override": "set it to 3",
        "controller": "COM_OBL_RC_ACT is 7",
        "fail-safes": "NAV_RCL_ACT is 2, so on a lost transmitter",
    }.items():
        assert (checks[name]["ok"], remedy in checks[name]["detail"]) == (False, True), checks[name]


def test_doctor_with_nothing_to_hear(synfly, graph):
    result = json.loads(synfly("doctor", "--seconds", 0.2, "--json", *graph(), status=1).stdout)
    assert {check["name"] for check in result["checks"] if not check["ok"]} == {
        "image rate",
        "odometry rate",
        "calibration",
        "controller",
    }


def test_doctor_fails_where_two_onnxruntimes_are_installed(synfly, graph, tmp_path):
    (second := tmp_path / "onnxruntime_gpu-1.20.0.dist-info").mkdir()
    (second / "METADATA").write_text("Name: onnxruntime-gpu\nVersion: 1.20.0\n")
    (second / "RECORD").write_text("onnxruntime/__init__.py,,\n")
    (second / "top_level.txt").write_text("onnxruntime\n")
    done = synfly("doctor", "--seconds", 0.2, *graph(), status=1, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert "onnxruntime and onnxruntime-gpu overwrite each other" in done.stdout
