"""The launch files under the real `ros2 launch`. These need ROS 2's launch system, and synfly built by colcon."""

import shutil
import signal
import subprocess

import pytest

pytest.importorskip("launch_ros", reason="needs ROS 2's launch system")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")


def launched(*arguments, until=None):
    """What it printed, up to those words or to its own end."""
    with subprocess.Popen(
        ["ros2", "launch", "synfly", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as launch:
        printed = ""
        for line in launch.stdout:
            printed += line
            if until and all(words in printed for words in until):
                launch.send_signal(signal.SIGINT)
                until = None
    return printed


def test_a_vehicle_needs_its_radius_and_starts_passive_and_slow(port):
    assert "vehicle_radius_m" in launched("vehicle.launch.py")
    arguments = [
        "vehicle_radius_m:=0.25",
        "namespace:=uav1",
        "camera_position_m:=[0.1,0,0]",
        f"link:=udpin:127.0.0.1:{port}",
    ]
    printed = launched("vehicle.launch.py", *arguments, until=["provider", "no heartbeat"])
    assert "[uav1.avoid]: provider cpu, cap 1.5 m/s; passive" in printed


def test_arguments_override_the_file_and_are_checked():
    assert "trained for" in launched("avoid.launch.py", "speed_cap_mps:=9")
    assert "no such file" in launched("avoid.launch.py", "params_file:=/nowhere.yaml")


def test_sitl_flies_the_course_and_writes_its_report(tmp_path):
    assert "seed 2: goal" in launched("sitl.launch.py", "seed:=2", f"out:={tmp_path}")
    assert (tmp_path / "report.html").is_file()


def test_detect_starts_and_checks_its_arguments():
    assert "[uav2.detect]: provider cpu" in launched(
        "detect.launch.py", "namespace:=uav2", until=["no images on /uav2/image"]
    )
    assert "needs drone_width_m" in launched("detect.launch.py", "follow_distance_m:=4")


def test_the_fast_model_starts_once_its_accelerations_are_granted():
    arguments = ["avoid.launch.py", "model:=fast", "speed_cap_mps:=10"]
    assert "max_acceleration_mps2 to 7.5" in launched(*arguments)
    assert "cap 10 m/s" in launched(*arguments, "max_acceleration_mps2:=7.5", "brake_mps2:=5", until=["provider"])
