"""What `in_python.py` times. Each imports only what it needs, and returns its call."""

from itertools import count, cycle

import cv2
import numpy as np
from rivals import in_onnxruntime, in_torch, paper_network, safest, session_of

VELOCITY = np.array([3.0, 0, 0])


def frame_to_command(model, images):
    """`images` is a flight through a forest at `VELOCITY`, which is flown again and again."""
    from genesis_perception.collision.models import open_perception
    from synfly_core import Camera
    from synfly_core.frames import IDENTITY
    from synfly_core.state import VehicleState
    from synfly_core.vehicle import Vehicle
    from synfly_flight import FlightStack, PilotSettings, events
    from synfly_flight.safety.limits import limits_for

    perception, camera = open_perception(model), Camera.from_fov(*images[0].shape[1::-1], 90)
    stack = FlightStack(perception, PilotSettings(**limits_for(perception.settings.primitives)), Vehicle())
    stack.take(events.Goal(0.0, np.array([[1e4, 0]])))
    ticks = count(1)

    def run():
        tick = next(ticks)
        now_s = tick / 30
        stack.take(events.Odometry(now_s, VehicleState(now_s, VELOCITY * now_s, IDENTITY, VELOCITY)))
        answer = stack.take(events.Frame(now_s, now_s, images[tick % len(images)], camera))
        assert not answer.command.fault

    return run


def vit(path, images):
    session = session_of(path)
    name = session.get_inputs()[0].name
    return lambda: session.run(None, {name: cv2.dnn.blobFromImage(images[0], 1 / 255, (224, 224))})


def paper(shape_or_file, images):
    run = in_torch(paper_network(shape_or_file)) if isinstance(shape_or_file, str) else in_onnxruntime(shape_or_file)
    frames = cycle(images)
    return lambda: safest(run, next(frames))


def detect(images):
    from mav_detector import Detector

    detector = Detector.load()
    return lambda: detector.detect(images[0])


def yolo(path, images):
    """Its export is end to end at 640x512, so a frame is fitted into that, and nothing follows but the threshold."""
    session = session_of(path)

    def run():
        scale = min(640 / images[0].shape[1], 512 / images[0].shape[0])
        image = cv2.resize(images[0], None, fx=scale, fy=scale)
        image = cv2.copyMakeBorder(image, 0, 512 - len(image), 0, 640 - image.shape[1], cv2.BORDER_CONSTANT)
        rows = session.run(None, {session.get_inputs()[0].name: cv2.dnn.blobFromImage(image, 1 / 255)})[0][0]
        return rows[rows[:, 4] > 0.25]

    return run


def segment(images):
    from genesis_perception import Segmenter

    segmenter = Segmenter.load()
    return lambda: segmenter.segment(images[0])


def key(image):
    from mav_detector.capture.key import key

    return lambda: key(image)


def translate(model, dataset):
    from genesis_perception.translation.translator import Translator
    from synfly_io import Dataset

    translator, frames, rng = Translator(model), cycle(Dataset(dataset).sample(16)), np.random.default_rng(0)
    return lambda: translator.convert(next(frames), rng)


def render_with_labels(size):
    """A frame of the forest, and the labels of 64 states, which is what scoring asks of one."""
    from motion_primitives import Primitives, label_primitives
    from motion_primitives.grid import sample_states
    from synfly_core import Camera
    from synfly_sim import Style, World
    from synfly_sim.survey import survey

    world, camera = World.load("forest"), Camera.from_fov(*size, 90)
    frames = (
        frame for scene in count() for frame in survey(world, Style.RANDOMISED, camera, np.eye(3)[None], 0, scene)
    )
    states = sample_states(np.random.default_rng(0), 64, 3.5, Primitives())
    return lambda: label_primitives(next(frames).depth_m, camera, *states)
