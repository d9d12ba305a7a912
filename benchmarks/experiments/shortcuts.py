"""What two ways of saving time cost in accuracy, on unseen looks: JPEG decoded small, and int8."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime import quantization
from tables import SCORE_COLUMNS, header, row, score_cells
from timing import milliseconds

from genesis_perception import CollisionPredictor
from genesis_perception.collision.card import MODEL_CAMERA
from genesis_perception.collision.scores import score_collision
from genesis_perception.collision.warp import useful_width
from synfly_core import Camera
from synfly_core.frames import IDENTITY
from synfly_core.model_file import CARD_KEY, SEAL_KEY, seal
from synfly_core.resources import shipped
from synfly_io import Frame
from synfly_io.depth import shrunk
from synfly_io.pictures import decoded, encoded
from synfly_sim import Style, World
from synfly_sim.look import draw_look
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene
from synfly_sim.survey import survey, viewpoint

WORLDS, SEED = [World.load(name) for name in ("forest", "warehouse", "courtyard")], 900_000


def photographs(camera, count):
    """Each as a JPEG and its truth."""
    for number in range(count):
        rng = np.random.default_rng([SEED, number])
        renderer = Renderer(scene := build_scene(WORLDS[number % 3], rng))
        shot = renderer.shoot(camera, *viewpoint(scene, rng))
        image = renderer.colour(shot, draw_look(scene, Style.UNSEEN, rng), rng)
        depth_m = shrunk(shot.depth_m, 160, 160 * camera.height // camera.width)
        yield encoded(image, ".jpg", 80), Frame(None, depth_m, None, IDENTITY, number)


def surveyed(style, scenes):
    return [
        frame
        for scene in range(scenes)
        for frame in survey(WORLDS[scene % 3], style, MODEL_CAMERA, IDENTITY[None], SEED, scene)
    ]


class Examples(quantization.CalibrationDataReader):
    def __init__(self):
        self._frames = iter(surveyed(Style.RANDOMISED, 9))

    def get_next(self):
        frame, states = next(self._frames, None), np.float32([[[3, 0, 0, 0, 0]]])
        return frame and {"image": cv2.cvtColor(frame.image, cv2.COLOR_RGB2RGBA)[None], "states": states}


def quantised(model, path):
    """Every convolution but the first and the last, which is the quickest choice."""
    graph = onnx.load(model)
    first, *_, last = (node.name for node in graph.graph.node if node.op_type == "Conv")
    options = {"op_types_to_quantize": ["Conv", "Relu"], "per_channel": True, "nodes_to_exclude": [first, last]}
    quantization.quantize_static(model, path, Examples(), activation_type=quantization.QuantType.QUInt8, **options)
    card, graph = next(entry.value for entry in graph.metadata_props if entry.key == CARD_KEY), onnx.load(path)
    graph.ClearField("metadata_props")
    onnx.helper.set_model_props(graph, {CARD_KEY: card, SEAL_KEY: seal(graph.SerializeToString())})
    onnx.save(graph, path)
    return CollisionPredictor(path)


ours = CollisionPredictor.load()
header("frames", "way", "its step, ms", *SCORE_COLUMNS)
for size, count in (((640, 480), 900), ((1920, 1080), 300)):
    camera = Camera.from_fov(*size, 90)
    taken = list(photographs(camera, count))
    ways = {"decoded whole": decoded, "decoded small": partial(decoded, least_width=useful_width(camera))}
    times = milliseconds({name: partial(decode, taken[0][0]) for name, decode in ways.items()}, 5, 10)
    for name, decode in ways.items():
        frames = (replace(truth, image=decode(jpeg)) for jpeg, truth in taken)
        scores = score_collision(ours, ((frame, camera.for_image(frame.image)) for frame in frames))
        row(
            "{} JPEG of {}×{}".format(count, *size),
            name,
            f"{np.median(times[name]):.2f}",
            *score_cells(scores["model"]),
        )
with tempfile.TemporaryDirectory() as folder:
    ways = {"float32": ours, "int8": quantised(shipped("models") / "collision.onnx", Path(folder) / "int8.onnx")}
frames = surveyed(Style.UNSEEN, 192)
arguments = frames[0].image, MODEL_CAMERA, [3, 0, 0], [0, 0, 0]
times = milliseconds({name: partial(model.predict, *arguments) for name, model in ways.items()}, 10, 50)
for name, model in ways.items():
    scores = score_collision(model, ((frame, MODEL_CAMERA) for frame in frames))
    row(f"{len(frames):,} of 64×48", name, f"{np.median(times[name]):.2f}", *score_cells(scores["model"]))
