"""Each whole command on every core, start-up and output included, at a usual size and at ten times that.

Any arguments are words that a row's title must hold.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from tables import header, row
from timing import SIZES, command

from synfly.datasets.filming import Subject
from synfly_core import Camera
from synfly_core.state import VehicleState
from synfly_io.bags import BagWriter, bag_messages
from synfly_io.pictures import encoded, write_picture
from synfly_io.video import video_writer
from synfly_sim import World
from synfly_sim.course import Course
from synfly_sim.simulator import Simulator

VELOCITY = np.array([2.0, 0, 0])


def state_at(time_s):
    return VehicleState(time_s, np.array([0, 0, 1.5]) + VELOCITY * time_s, np.eye(3), VELOCITY)


def forest_frames(size):
    simulator = Simulator(Course(World.load("forest"), camera=Camera.from_fov(*size, 90)))
    return [simulator.picture(state_at(0.5 * step)).image_rgb for step in range(8)]


def bag_of(images, frames, jpeg=True):
    """30 Hz images and 60 Hz odometry, without depth."""
    shutil.rmtree(folder := ROOT / "bag", ignore_errors=True)
    folder.mkdir()
    camera = Camera.from_fov(*images[0].shape[1::-1], 90)
    packed = [np.frombuffer(encoded(image, ".jpg", 80), np.uint8) for image in images]
    with BagWriter(folder) as bag:
        for tick in range(60, 60 + 2 * frames):
            time_s, index = tick / 60, tick // 2 % len(images)
            bag.write("/odometry", time_s, bag_messages.odometry(state_at(time_s)))
            if tick % 2:
                header = bag_messages.header(time_s - 0.02, "camera")
                bag.write("/camera_info", time_s, bag_messages.camera_info(header, camera))
                image = bag_messages.new(
                    "sensor_msgs/CompressedImage", header=header, format="jpeg", data=packed[index]
                )
                bag.write("/image", time_s, image if jpeg else bag_messages.image(header, images[index]))
    return folder


def video_of(size, frames):
    studio = Subject("kit_gps").studio(size, 0)[0]
    filmed = [studio.film(0.05 * step, 0.5)[0] for step in range(3)]
    with video_writer(ROOT / "screen.mp4", *size, 30) as add:
        for step in range(frames):
            add(filmed[step % 3])
    return ROOT / "screen.mp4"


def timed(title, usual, arguments, out=None):
    """`arguments` makes the command, and its input, for a number of items."""
    if not all(word in title for word in sys.argv[1:]):
        return
    cells = []
    for count in (usual, 10 * usual):
        seconds, cores, peak_mb = command(*arguments(count), *(["--out", out, "--overwrite"] if out else []))
        cells += [f"{count:,}", f"{count / seconds:,.{int(count < 30 * seconds)}f}", f"{cores:.1f}", f"{peak_mb:.0f}"]
    row(title, *cells)


with tempfile.TemporaryDirectory() as name:
    ROOT, pictures = Path(name), {title: forest_frames(size) for title, size in SIZES.items()}
    print(f"`synfly --help` takes {np.median([command('--help')[0] for _ in range(9)]):.2f} s.")
    header("command", *2 * ("items", "a second", "cores", "peak, MB"))
    timed("`fly`, courses", 6, lambda n: ["fly", "--runs", n])
    for world in ("forest", "warehouse"):
        timed(f"`render {world}`, 64×48", 4096, lambda n, w=world: ["render", w, "--frames", n], ROOT / world)

    def rendered(frames, *options):
        command("render", "warehouse", "--frames", frames, *options, "--out", ROOT / "data", "--overwrite")
        return ROOT / "data"

    timed("`evaluate collision`", 500, lambda n: ["evaluate", "collision", rendered(n)])
    crude, translator = ("--style", "crude", "--resolution", "128x96"), ROOT / "translator.onnx"
    command("train", "translator", rendered(256, *crude), ROOT / "data", "--minutes", 0.02, "--out", translator)
    timed("`translate`, 128×96", 1000, lambda n: ["translate", translator, rendered(n, *crude)], ROOT / "converted")
    for title, images in pictures.items():
        timed(f"`replay`, {title} JPEG", 1800, lambda n, images=images: ["replay", bag_of(images, n)], ROOT / "replay")
    vga = pictures["VGA"]
    plain = "replay", "--detector", "none"
    timed("`replay --detector none`, VGA JPEG", 1800, lambda n: [*plain, bag_of(vga, n)], ROOT / "replay")
    timed("`replay`, VGA raw", 540, lambda n: ["replay", bag_of(vga, n, jpeg=False)], ROOT / "replay")
    timed("`import`, VGA JPEG", 500, lambda n: ["import", bag_of(vga, n)], ROOT / "imported")
    timed("`detect`, VGA JPEG", 100, lambda n: ["detect", bag_of(vga, n)], ROOT / "found")
    timed("`key`, 4K video", 20, lambda n: ["key", video_of((3840, 2160), n)], ROOT / "cutouts")
    (ROOT / "backgrounds").mkdir()
    for number, image in enumerate(vga):
        write_picture(ROOT / f"backgrounds/{number}.jpg", image)
    sources = ROOT / "cutouts", ROOT / "backgrounds"
    timed("`composite`, VGA", 1000, lambda n: ["composite", *sources, "--frames", n], ROOT / "drones")
