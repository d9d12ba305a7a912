"""From a decoded frame to a command in one process, beside the paper's network behind `cv2.resize`. One thread."""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from scenes import photograph
from timing import milliseconds

from genesis_perception import Avoider, CollisionPredictor, Vehicle
from genesis_perception.training.networks import PaperNetwork
from motion_primitives import PilotSettings
from synfly_core import Camera
from synfly_core.frames import rotation_from_rpy
from synfly_core.state import VehicleState
from synfly_sim import Style, World

cv2.setNumThreads(1)
VELOCITY, TILT = np.array([3.0, 0, 0]), rotation_from_rpy(0.05, 0.1, 0)


def paper_session(**shape):
    """Untrained, which does not change its speed."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        inputs = torch.zeros(1, 48, 64, 4, dtype=torch.uint8), torch.zeros(1, 1, 5)
        torch.onnx.export(PaperNetwork(**shape).eval(), inputs, Path(folder) / "paper.onnx", verbose=False)
        return onnxruntime.InferenceSession(Path(folder) / "paper.onnx", options)


def paper(session, image):
    """It only picks the safest primitive: no levelling, no image check, no pilot."""
    small = cv2.cvtColor(cv2.resize(image, (64, 48), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2RGBA)
    return session.run(None, {"image": small[None], "states": np.float32([[[3, 0, 0, 0, 0]]])})[0].argmin()


def ours(avoider, images, camera, ticks):
    tick = next(ticks)
    avoider.pilot.observe_odometry(tick / 30, VehicleState(tick / 30, VELOCITY * tick / 30, TILT, VELOCITY))
    _, command = avoider.step(tick / 30, tick / 30, images[tick % 2], camera)
    assert not command.fault


wide, narrow, predictor = paper_session(), paper_session(filters=(16, 32), second_kernel=3), CollisionPredictor.load()
print("| frame | ours, to the command | ours, `predict` alone | paper | paper, narrow |\n|" + "---|" * 5)
for size in ((320, 240), (640, 480), (1920, 1080)):
    camera, avoider = Camera.from_fov(*size, 90), Avoider(predictor, PilotSettings(), Vehicle())
    images = [photograph(World.load("forest"), camera, TILT, Style.RANDOMISED, seed)[0] for seed in (0, 1)]
    avoider.pilot.set_goal(np.array([[1e4, 0]]))
    rivals = {
        "ours": partial(ours, avoider, images, camera, count(1)),
        "predict": partial(predictor.predict, images[0], camera, VELOCITY, np.zeros(3), level_from_camera=TILT),
        "paper": partial(paper, wide, images[0]),
        "narrow": partial(paper, narrow, images[0]),
    }
    cells = [
        "{:.2f} / {:.2f}".format(*np.percentile(taken, (50, 99))) for taken in milliseconds(rivals, 10, 50).values()
    ]
    print("| {}×{} | ".format(*size) + " | ".join(cells) + " |")
print("\nMilliseconds, p50 / p99.")
