import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scenes import world_with

from synfly_core import Camera, InputError
from synfly_io import Dataset
from synfly_sim import World
from synfly_sim.gazebo.server import find_gazebo
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene
from synfly_sim.survey import doubled, halved_frame, scene_rng

pytestmark = pytest.mark.xdist_group("real time")
OWN_WORLD = """<sdf version="1.9"><world name="mine">
  <light name="sun" type="directional"><direction>0.3 0.2 -1</direction><cast_shadows>false</cast_shadows></light>
  <scene><ambient>0.6 0.6 0.6 1</ambient><background>0.7 0.8 1 1</background></scene>
  <model name="site"><static>true</static><link name="all">
    <visual name="floor"><pose>0 0 9.5 0 0 0</pose><geometry><box><size>300 300 1</size></box></geometry>
      <material><diffuse>0.4 0.5 0.3 1</diffuse></material></visual>
    <collision name="glass"><pose>20 6 12 0 0 0</pose><geometry><box><size>4 0.2 4</size></box></geometry></collision>
  </link></model>
</world></sdf>"""


@pytest.fixture(autouse=True)
def _gazebo():
    try:
        find_gazebo()
    except InputError as error:
        pytest.skip(str(error))


def test_the_shipped_model_flies_a_forest_in_gazebo(synfly, tmp_path):
    result = json.loads(synfly("fly", "--gazebo", "--seed", 2, "--out", tmp_path, "--min-success", 1, "--json").stdout)
    (run,) = result["runs"]
    assert (run["outcome"], run["mean_speed_mps"] > 2, run["max_speed_mps"] < 1.05 * 3.5) == ("goal", True, True)
    assert "Simulated in Gazebo" in (tmp_path / "report.html").read_text()
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == "0"


def test_a_blind_flight_into_a_pillar_is_a_crash(synfly, tmp_path):
    pillar = "{class: pillar, shape: box, width_m: 1, height_m: 4, at_m: [[6, 0]], yaw_deg: 0}"
    (tmp_path / "world.yaml").write_text(f"name: a <b> & c\nobjects: [{pillar}]")
    arguments = [
        "--world",
        tmp_path / "world.yaml",
        "--model",
        "blind",
        "--out",
        tmp_path / "out",
        "--min-success",
        0.5,
    ]
    (run,) = json.loads(synfly("fly", "--gazebo", *arguments, "--json", status=1).stdout)["runs"]
    assert (run["outcome"], run["distance_m"]) == ("crash", pytest.approx(5.3, abs=0.3))
    (case,) = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert (case.get("classname"), case[0].get("type")) == ("a <b> & c", "crash")


def test_in_a_users_own_world_contacts_alone_judge(synfly, tmp_path):
    """Its pane of glass has no visual, and synfly knows nothing of its geometry."""
    (tmp_path / "my site.sdf").write_text(OWN_WORLD)
    course = ["--world", tmp_path / "my site.sdf", "--start", "20,1,11.5", "--goal", "20,15"]
    (run,) = json.loads(synfly("fly", "--gazebo", *course, "--model", "oracle", "--json").stdout)["runs"]
    assert (run["outcome"], run["distance_m"], run["min_clearance_m"]) == ("crash", pytest.approx(4.7, abs=0.3), None)
    assert "--gazebo" in synfly("fly", *course, status=2).stderr
    assert "X,Y,Z" in synfly("fly", "--gazebo", *course[:2], status=2).stderr


def test_recorded_labels_match_the_built_in_geometry(synfly, tmp_path):
    from synfly_sim.gazebo.survey import scene_sdf, viewpoint

    synfly("render", "courtyard", "--gazebo", "--frames", 12, "--out", tmp_path / "data")
    world, camera = World.load("courtyard"), Camera.from_fov(64, 48, 90)
    rng = scene_rng(world, "gazebo", 0, 0)
    scene = build_scene(world, rng)
    scene_sdf(scene, rng, tmp_path)
    frames, renderer = list(Dataset(tmp_path / "data")), Renderer(scene)
    assert len(frames) == 12
    for frame in frames:
        shot = renderer.shoot(doubled(camera), *viewpoint(scene, rng))
        expected = halved_frame(np.zeros((96, 128, 3), np.uint8), shot.depth_m, renderer.classes(shot), 0)
        assert (frame.classes == expected.classes).mean() > 0.9
        assert np.median(np.abs(frame.depth_m / expected.depth_m - 1)) < 0.03
        assert frame.image.std() > 3


def test_the_camera_of_a_gazebo_that_the_user_runs(tmp_path, monkeypatch):
    from sensor_msgs.msg import CameraInfo

    from synfly_ros.harness.local_graph import parameter_arguments, private_arguments
    from synfly_ros.nodes.gazebo_camera import GazeboCameraNode
    from synfly_ros.runtime.node import RELIABLE, ros_context, spinning
    from synfly_sim.course import Course
    from synfly_sim.gazebo.records import COLOUR
    from synfly_sim.gazebo.simulator import gazebo_simulator

    monkeypatch.setattr("secrets.token_hex", lambda size: str(os.getpid()))
    monkeypatch.setenv("GZ_PARTITION", f"synfly_{os.getpid()}")
    monkeypatch.setenv("GZ_IP", "127.0.0.1")
    arguments, heard = (
        [*private_arguments(), *parameter_arguments({"gz_image_topic": COLOUR, "use_sim_time": True})],
        [],
    )
    with gazebo_simulator(Course(world_with())), ros_context(arguments):
        node, deadline = GazeboCameraNode(), time.monotonic() + 60
        node.create_subscription(CameraInfo, "camera_info", heard.append, RELIABLE)
        with spinning(node) as spin:
            while len(heard) < 5:
                assert time.monotonic() < deadline
                spin()
            assert (heard[-1].width, heard[-1].k[0], node.now_s() > 0) == (128, 64, True)


def test_without_gazebo_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("synfly_sim.gazebo.server.shipped", lambda folder: tmp_path)
    with pytest.raises(InputError, match="make gazebo"):
        find_gazebo()


def marked(mark):
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if mark.encode() in (folder / "environ").read_bytes():
                found[int(folder.name)] = (folder / "cmdline").read_text()
        except OSError:
            continue
    return found


@pytest.mark.parametrize("ending", ["interrupted", "killed", "gazebo killed"])
def test_no_gazebo_process_outlives_a_run(tmp_path, ending):
    environment, deadline = os.environ | {"TMPDIR": str(tmp_path)}, time.monotonic() + 120
    mark = f"TMPDIR={tmp_path}\0"
    with subprocess.Popen(
        [sys.executable, "-m", "synfly", "fly", "--gazebo"], env=environment, stderr=subprocess.PIPE
    ) as flight:
        while not (servers := [pid for pid, command in marked(mark).items() if "world.sdf" in command]):
            assert flight.poll() is None
            time.sleep(0.1)
        time.sleep(4)
        os.kill(
            servers[0] if ending == "gazebo killed" else flight.pid,
            signal.SIGINT if ending == "interrupted" else signal.SIGKILL,
        )
        assert flight.wait(100) != 0
        while marked(mark):
            assert time.monotonic() < deadline, marked(mark)
            time.sleep(0.1)
        assert b"Traceback" not in flight.stderr.read()


def test_it_climbs_a_wall_through_the_nodes_on_an_estimator_that_drifts(synfly, tmp_path):
    wall = "{class: wall, shape: box, length_m: 0.3, width_m: 60, height_m: 1.8, at_m: [[7, 0]], yaw_deg: 0}"
    (tmp_path / "world.yaml").write_text(f"size_m: [20, 60]\ncourse_m: 11\nobjects: [{wall}]")
    result = json.loads(synfly("fly", "--gazebo", "--world", tmp_path / "world.yaml", "--drift", 0.02, "--json").stdout)
    assert (result["goals"], result["distance_m"] < 20) == (1, True)
