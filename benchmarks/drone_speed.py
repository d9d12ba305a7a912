"""Keying, compositing, detection and segmentation, in Python and through the command line.

Pass the path of a one-class YOLO26n, exported end to end at 640x512, to time it beside the detector.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from drones import picture_with_drone
from timing import milliseconds

from genesis_perception import Segmenter
from mav_detector import Detector
from mav_detector.capture.key import key
from synfly.filming import Subject
from synfly_core import Camera
from synfly_io.video import video_writer


def yolo(session, image):
    """Its export is end to end, so nothing follows but the threshold."""
    rows = session.run(None, {session.get_inputs()[0].name: cv2.dnn.blobFromImage(image, 1 / 255)})[0][0]
    return rows[rows[:, 4] > 0.25]


def command(title, frames, *arguments):
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "synfly", *map(str, arguments), "--overwrite"], stdout=subprocess.DEVNULL, check=True
    )
    print(f"| {title} | {frames:,} | {frames / (time.perf_counter() - began):.1f} |", flush=True)


cv2.setNumThreads(1)
detector, segmenter, studio = Detector.load(), Segmenter.load(), Subject("kit_gps").studio((3840, 2160), 0)[0]
filmed = [studio.film(0.05 * step, 0.5)[0] for step in range(3)]
rivals = {"key, 3840×2160": partial(key, filmed[0])}
for size in ((320, 240), (640, 512), (1920, 1080)):
    image = picture_with_drone(Camera.from_fov(*size, 90), 5)
    rivals |= {
        "{}, {}×{}".format(name, *size): partial(run, image)
        for name, run in {"detect": detector.detect, "segment": segmenter.segment}.items()
    }
    if size == (640, 512) and sys.argv[1:]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        rivals["YOLO26n, 640×512"] = partial(yolo, onnxruntime.InferenceSession(sys.argv[1], options), image)
print("| in Python, on one thread | p50, ms | p99, ms |\n|---|---|---|")
for name, taken in sorted(milliseconds(rivals, 6, 8).items()):
    print("| {} | {:.1f} | {:.1f} |".format(name, *np.percentile(taken, (50, 99))))

print("\n| the whole command, on every core | frames | frames a second |\n|---|---|---|")
with tempfile.TemporaryDirectory() as name:
    folder, backgrounds = Path(name), Path(os.environ["SYNFLY_DATA"]) / "backgrounds/polyhaven"
    for frames in (20, 200):
        with video_writer(folder / "4k.mp4", 3840, 2160, 30) as add:
            for step in range(frames):
                add(filmed[step % 3])
        command("`key`, 4K video", frames, "key", folder / "4k.mp4", "--out", folder / "cutouts")
    for frames in (1000, 10000):
        command(
            "`composite`, VGA",
            frames,
            "composite",
            folder / "cutouts",
            backgrounds,
            "--frames",
            frames,
            "--out",
            folder / str(frames),
        )
    command("`detect`, VGA", 1000, "detect", folder / "1000", "--out", folder / "found")
