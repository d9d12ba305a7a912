"""synfly as strangers install it, each way into a clean environment, and run far from the checkout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
VEHICLE_PYTHON = Path("/usr/bin/python3")  # the system's, which its ROS and NumPy 1 are built for
pytestmark = pytest.mark.xdist_group("install")
SHIPPED = """
from synfly_core.resources import shipped
for name in ("models/fast.onnx", "worlds/forest.yaml", "launch/vehicle.launch.py", "config/fastdds.xml"):
    folder, file = name.split("/")
    assert (shipped(folder) / file).is_file(), name
print(shipped("models"))
"""


def run(*command, status=0, **options):
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=clean, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """It holds a repository of the working tree, and an environment with only what a vehicle needs."""
    home = tmp_path_factory.mktemp("stranger")
    source = home / "workspace/src/synfly"
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.splitlines()
    for name in filter(lambda name: (ROOT / name).is_file(), listed):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@synfly.invalid commit -m copy"):
        run("git", *command.split(), cwd=source)
    run(VEHICLE_PYTHON, "-m", "venv", home / "venv")
    pip(home, "install", "--no-compile", "-r", source / "requirements-vehicle.txt", "numpy<2")
    yield home
    shutil.rmtree(home)


def pip(home, *arguments):
    return run(home / "venv/bin/pip", *arguments, cwd=home)


def test_a_vehicles_install_from_a_git_url_has_what_its_nodes_need_and_names_the_rest(home):
    pip(home, "install", "--no-deps", f"git+{(home / 'workspace/src/synfly').as_uri()}")
    assert str(home / "venv") in run(home / "venv/bin/python", "-c", SHIPPED, cwd=home).stdout
    # All that the nodes import, but for ROS.
    modules = "synfly_ros.doctor.checks, synfly_ros.runtime.guard_process, synfly_flight.links.mavlink, "
    modules += "mav_detector.spotter, genesis_perception.collision.overlay, synfly_sim.look"
    run(home / "venv/bin/python", "-c", f"import {modules}", cwd=home)
    for command, remedy in (("fly", "pip install ."), ("node avoid", "setup.bash")):
        assert remedy in run(home / "venv/bin/synfly", *command.split(), status=2, cwd=home).stderr
    pip(home, "uninstall", "--yes", "synfly")


def test_a_wheel_flies_and_replays_without_torch_and_names_the_extras(home):
    pip(home, "wheel", "--no-deps", "--wheel-dir", "wheels", "./workspace/src/synfly")
    pip(home, "install", "--no-compile", *home.glob("wheels/synfly-*.whl"), "numpy<2")
    assert "torch" not in pip(home, "list").stdout
    assert str(home / "venv") in run(home / "venv/bin/python", "-c", SHIPPED, cwd=home).stdout

    def synfly(command, status=0):
        return run(home / "venv/bin/synfly", *command.split(), status=status, cwd=home)

    assert json.loads(synfly("fly --length 10 --record bag --out flight --json").stdout)["goals"] == 1
    assert json.loads(synfly("replay bag --json").stdout)["frames"] > 50
    synfly("render forest --frames 8 --out data")
    for command, extra in {
        "train collision data --out m.onnx": "train",
        "fly --follow 4": "train",
        "turntable folding --out x": "train",
        "fly --ray 127.0.0.1:1": "ray",
    }.items():
        assert f"pip install '.[{extra}]'" in synfly(command, 2).stderr
    pip(home, "uninstall", "--yes", "synfly")


def test_colcon_builds_it(home):
    pip(home, "install", "--no-compile", "colcon-ros", "colcon-bash", "numba", "joblib", "jinja2", "mcap", "zstandard")
    run(home / "venv/bin/python", "-m", "colcon", "build", cwd=home / "workspace")
    shutil.rmtree(home / "workspace/build")
    script = f"source workspace/install/setup.bash && venv/bin/python -c '{SHIPPED}' && "
    script += "workspace/install/synfly/lib/synfly/synfly fly --model collision --length 5 --min-success 1"
    assert str(home / "workspace/install") in run("bash", "-c", script, cwd=home).stdout
    assert (home / "workspace/install/synfly/lib/synfly/avoid").is_file()
