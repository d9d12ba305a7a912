"""The manual's own commands and code, run page by page at small sizes, on stand-ins for the reader's files."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from drones import picture_with_drone

from synfly_core import Camera
from synfly_core.resources import shipped
from synfly_io.footage import Footage
from synfly_io.pictures import write_picture
from synfly_io.video import video_writer
from synfly_ros.runtime.parameters import KNOWN
from synfly_sim.gazebo.server import find_gazebo

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
MOST = {"--frames": 256, "--minutes": 0.02, "--runs": 1, "--variants": 1, "--length": 8}
CAMERA = """image_width: 128
image_height: 96
camera_matrix: {data: [64, 0, 63.5, 0, 64, 47.5, 0, 0, 1]}
distortion_coefficients: {data: [0, 0, 0, 0, 0]}
"""
SITE = """<sdf version="1.9"><world name="site"><scene><ambient>0.6 0.6 0.6 1</ambient></scene>
<model name="floor"><static>true</static><link name="all"><visual name="floor"><pose>0 0 -0.5 0 0 0</pose>
<geometry><box><size>300 300 1</size></box></geometry><material><diffuse>0.4 0.5 0.3 1</diffuse></material>
</visual></link></model></world></sdf>"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.S | re.M)


def commands(page, *start):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [words[len(start) :] for line in lines if (words := shlex.split(line, True))[: len(start)] == list(start)]


def small(words):
    words = [*words, "--length", "8"] if words[0] == "fly" and not {"--goal", "--length"} & set(words) else list(words)
    words += {"adapt": ["--minutes", "0.02"], "turntable": ["--frames", "2"]}.get(words[0], [])
    if words[0] == "train" and "--minutes" not in words:
        words += ["--minutes", "0.02"]
    for at, word in enumerate(words):
        if word in MOST:
            words[at + 1] = f"{min(float(words[at + 1]), MOST[word]):g}"
        elif word == "--goal":
            words[at + 1] = "5,1"
    if "--gazebo" in words and "--frames" in words:
        words[words.index("--frames") + 1] = "8"
    return words


@pytest.fixture(scope="module")
def belongings(synfly, tmp_path_factory):
    home = tmp_path_factory.mktemp("reader")
    for command in (
        "fly --world warehouse --length 8 --record my_bag",
        "turntable folding --frames 12 --resolution 240x160 --out filmed",
    ):
        synfly(*command.split(), cwd=home)
    (home / "filmed/turntable.mp4").rename(home / "turntable.mp4")
    walk = [still.image_rgb for still in Footage(home / "my_bag")]
    for name in ("walk.mp4", "my_video.mp4"):
        with video_writer(home / name, 128, 96, 30) as add:
            list(map(add, walk))
    drone = picture_with_drone(Camera.from_fov(160, 120, 90), 3)
    for name, pictures in {"my_photos": [drone], "my_backgrounds": walk[::10]}.items():
        (home / name).mkdir()
        for number, picture in enumerate(pictures):
            write_picture(home / name / f"{number}.jpg", picture)
    trimesh.creation.box((0.4, 0.4, 0.1)).export(home / "my_drone.glb")
    shutil.copy(shipped("config") / "synfly.yaml", home / "my.yaml")
    shutil.copy(shipped("models") / "collision.onnx", home / "mine.onnx")
    (home / "my_camera.yaml").write_text(CAMERA)
    (home / "site.sdf").write_text(SITE)
    return home


REAL_TIME = {"gazebo.md": pytest.mark.xdist_group("real time")}


@pytest.mark.parametrize(
    "page", [pytest.param(page, marks=REAL_TIME.get(page, ())) for page in PAGES if commands(page, "synfly")]
)
def test_the_commands_of_a_page_run_in_order(synfly, belongings, tmp_path, page):
    if page == "gazebo.md":
        try:
            find_gazebo()
        except ValueError as error:
            pytest.skip(str(error))
    home = shutil.copytree(belongings, tmp_path / "home")
    for words in commands(page, "synfly"):
        # No vehicle is there for doctor to pass.
        done = synfly(*small(words), cwd=home, status=int(words[0] == "doctor"))
        assert done.stdout, words


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_of_a_page_runs(page):
    for code in blocks(page, "python"):
        exec(code, names := {"image_rgb": picture_with_drone(Camera.from_fov(320, 240, 90), 3), "np": np})
        assert len(names) > 4


@pytest.mark.parametrize("page", PAGES)
def test_links_make_targets_and_launch_arguments_exist(page):
    text = PAGES[page].read_text(encoding="utf-8")
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    for target in re.findall(r"(?:^|`)make ([\w./-]+)", text, re.M):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
    for file, *arguments in commands(page, "ros2", "launch", "synfly"):
        declared = (ROOT / "launch" / file).read_text() + (ROOT / "src/synfly_ros/runtime/launching.py").read_text()
        for name in (argument.partition(":=")[0] for argument in arguments):
            assert name in KNOWN or f'"{name}"' in declared
