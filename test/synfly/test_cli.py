import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

COMMANDS = ["", "fly", "node", "doctor", "render", "evaluate", "info", "replay", "import", "export", "adapt"]
COMMANDS += ["translate", "turntable", "key", "composite", "detect", "train"]
COMMANDS += [f"train {task}" for task in ("collision", "segmenter", "detector", "translator")]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(synfly, command):
    assert f"Example: synfly {command}" in synfly(*command.split(), "--help").stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fly --world jungle", "forest"),
        ("fly --runs 0", "--runs"),
        ("fly --speed nan", "--speed"),
        ("fly --speed 10", "trained for: try the model `fast`"),
        ("fly --speed 13 --model fast", "above the 12 m/s"),
        ("fly --length 1e9", "size_m"),
        ("fly --model missing.onnx", "missing.onnx"),
        ("fly --resolution big", "WIDTHxHEIGHT"),
        ("fly --out /proc/nowhere", "/proc"),
        ("fly --sped 3", "--speed"),
        ("render forest --out x", "--frames"),
        ("evaluate collision nowhere", "not a data set"),
        ("train collision nowhere --out m.onnx", "not a data set"),
        ("fly --site 1", "--gazebo"),
        ("fly --follow 4 --length 6", "a course of 8 m"),
        ("fly --follow 4 --ros", "one process"),
        ("adapt nowhere --world warehouse --out m.onnx", "no such file"),
        ("detect . --model collision", "a detection model is needed"),
        ("detect . --threshold nan", "--threshold"),
        ("turntable teapot --out x", "multirotors"),
        ("composite . . --frames 1 --out x", "no cut-outs"),
        ("key . --offset 1 --out x", "--tracks"),
        ("node detect --ros-args -p follow_distance_m:=4.0", "needs drone_width_m"),
        ("info nothing", "no such file"),
        ("node avoid --ros-args -p speed_cap:=1.0", "did you mean speed_cap_mps"),
        ("node avoid --ros-args -p speed_cap_mps:=-1", "speed_cap_mps"),
        ("node avoid --ros-args -p vehicle_radius_m:=1.3", "can allow for"),
        ("node avoid --ros-args -p model:=collision -p flying_height_m:=10", "flying height"),
        ("node avoid --ros-args -p camera_file:=nowhere.yaml", "nowhere.yaml"),
        ("node avoid --ros-args --params-file nowhere.yaml", "nowhere.yaml"),
        ("node avoid -p passive:=true", "--ros-args"),
        ("node autopilot --ros-args -p link:=/bin/true", "not a serial port"),
        ("node autopilot --ros-args -p link:=px4_msgs", "px4_"),
    ],
)
def test_bad_input_exits_2_with_one_line(synfly, tmp_path, command, cause):
    done = synfly(*command.split(), status=2, cwd=tmp_path)
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1), done.stderr
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_fly_writes_nothing_and_exits_0_after_a_crash_unless_told_otherwise(synfly, tmp_path):
    arguments = ["fly", "--model", "blind", "--runs", 4, "--seed", 10, "--json"]
    runs = json.loads(synfly(*arguments, cwd=tmp_path).stdout)["runs"]
    assert [run["seed"] for run in runs] == [10, 11, 12, 13]
    assert "crash" in {run["outcome"] for run in runs}
    assert json.loads(synfly(*arguments, "--min-success", 1, "--processes", 1, status=1).stdout)["runs"] == runs
    assert not list(tmp_path.iterdir())


def test_render_evaluate_and_info(synfly, tmp_path):
    out = tmp_path / "données du hangar"
    done = synfly(
        "render", "warehouse", "--frames", 70, "--resolution", "160x120", "--style", "unseen", "--out", out, "--json"
    )
    assert json.loads(done.stdout)["frames"] == 70
    assert "tarp" in synfly("info", out).stdout
    scores = json.loads(synfly("evaluate", "collision", out, "--json").stdout)["scores"]
    assert scores["model"]["in_view"]["auroc"] > 0.9 > scores["image_blind"]["in_view"]["auroc"]
    assert "256 frames" in synfly("train", "collision", out, "--out", tmp_path / "m.onnx", status=2).stderr


def test_flying_needs_no_torch_and_a_vehicle_no_pyarrow():
    nodes = ", ".join(f"synfly_ros.nodes.{name}" for name in ("avoid", "autopilot", "detect", "segment"))
    code = f"import sys, synfly.cli, {nodes}"
    code += "; assert 'pyarrow' not in sys.modules"
    code += "; import synfly.reports.flight_report, synfly.datasets.keying, synfly.datasets.compositing"
    code += "; assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_report_plays_offline_and_keeps_markup_as_text(synfly, tmp_path):
    name = "</script><img src=x onerror=alert(1)>"
    (tmp_path / "world.yaml").write_text(f"name: '{name}'\ncourse_m: 6\n")
    synfly("fly", "--world", tmp_path / "world.yaml", "--out", tmp_path / "out")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(offline=True)
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("requestfailed", lambda request: trouble.append(request.url))
        page.goto((tmp_path / "out/report.html").as_uri())
        page.wait_for_function("document.getElementById('scrub').value > 5")
        page.locator("#scrub").fill("40")
        assert "flying: heading for the goal" in page.inner_text("#status")
        assert page.inner_text("h1") == f"{name}: 1 of 1 reached the goal"
        page.wait_for_function("document.getElementById('view').naturalWidth == 480")
        for canvas in ("grid", "speed", "map"):
            pixels = f"document.getElementById('{canvas}').getContext('2d').getImageData(0, 0, 2000, 500).data"
            assert page.evaluate(f"new Set({pixels}).size") > 10
        assert not trouble


def test_a_flight_over_real_ros_topics(synfly, tmp_path):
    result = json.loads(synfly("fly", "--ros", "--out", tmp_path, "--json").stdout)
    assert (result["runs"][0]["outcome"], result["mean_speed_mps"] > 2) == ("goal", True)
    assert Path(result["report"]).read_text().count('"jpeg"') > 100


@pytest.mark.parametrize(("model", "outcome"), [("blind", "crash"), ("oracle", "goal")])
def test_the_baselines_fly_over_ros_too(synfly, tmp_path, model, outcome):
    pillar = "{class: pillar, shape: box, width_m: 1, height_m: 4, at_m: [[5, 0]]}"
    (tmp_path / "world.yaml").write_text(f"course_m: 9\nobjects: [{pillar}]")
    done = synfly("fly", "--ros", "--world", tmp_path / "world.yaml", "--model", model, "--json")
    assert json.loads(done.stdout)["runs"][0]["outcome"] == outcome


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
@pytest.mark.parametrize("flags", [["--ros"], ["--runs", "500", "--processes", "2"]], ids=["ros", "workers"])
def test_no_process_outlives_a_flight(flags, ending):
    with subprocess.Popen([sys.executable, "-m", "synfly", "fly", *flags], stderr=subprocess.PIPE, text=True) as flight:
        while not (children := Path(f"/proc/{flight.pid}/task/{flight.pid}/children").read_text().split()):
            assert flight.poll() is None
            time.sleep(0.1)
        time.sleep(3)
        children = Path(f"/proc/{flight.pid}/task/{flight.pid}/children").read_text().split()
        flight.send_signal(ending)
        assert flight.wait(60) != 0
        deadline = time.monotonic() + 30
        while any(map(alive, children)):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert "Traceback" not in flight.stderr.read()


def test_a_name_that_the_terminal_cannot_show_is_no_crash(synfly, tmp_path):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "1 frames" in synfly("render", "forest", "--frames", 1, "--out", tmp_path / "forêt", env=ascii_only).stdout
