"""The places of the GeneSIS-RT experiments, and their cells. Whatever exists under out/genesis is not made again."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tables import remembered

from genesis_perception import CollisionPredictor
from genesis_perception.collision.scores import score_collision
from genesis_perception.segmentation.scores import score_segmenter
from genesis_perception.segmentation.segmenter import Segmenter
from genesis_perception.training.collision import train_collision
from genesis_perception.training.segmenter import train_segmenter
from genesis_perception.training.translator import train_translator
from synfly.datasets.rendering import render_dataset
from synfly.datasets.translating import translate_dataset
from synfly.training.site_recipe import camera_for, tilts_of, train_for_site
from synfly_core import Camera
from synfly_core.resources import shipped
from synfly_core.vehicle import Vehicle
from synfly_io import Dataset
from synfly_io.footage import Footage
from synfly_io.importing import FRAMES_PER_SCENE, import_footage, write_dataset
from synfly_sim import Style, World

ROOT = Path("out/genesis")
GAZEBO_SITE = 1
FRAMES = {"collision": 16384, "segmentation": 4096}
ROWS = {
    "crude": "crude simulation",
    "randomised": "randomised simulation",
    "light": "converted by CycleGAN",
    "swatches": "converted with task consistency",
    "adapt": "`adapt`'s recipe",
    "own": "the target's own labels",
}


def cached(path, make):
    return Dataset(path) if path.exists() else make(path)


@dataclass
class Site:
    name: str
    world: World
    footage: Dataset  # only the row `own` reads its labels
    test: Dataset
    frames: int = 0  # to render, in place of the usual

    def rendered(self, task, style):
        camera, tilts = camera_for(task, self.footage), tilts_of(self.footage)
        return cached(
            ROOT / self.name / task / style.value,
            lambda out: render_dataset(self.world, style, camera, self.frames or FRAMES[task], 0, out, tilts=tilts),
        )

    def translator(self, preset, minutes, seed, size="segmentation"):
        model = ROOT / self.name / f"{preset}-{size}-{minutes:g}min-{seed}" / "translator.onnx"
        if not model.exists():
            crude, varied = (self.rendered(size, style) for style in (Style.CRUDE, Style.RANDOMISED))
            train_translator(crude, self.footage, model, preset, minutes, seed, True, varied, model.parent / "labelled")
        return model

    def model(self, task, row, minutes, seed, translator=None):
        """The file of one cell's model. The rows that convert take a `translator`."""
        out = (translator.parent if translator else ROOT / self.name) / f"{task}-{row}-{minutes:g}min-{seed}.onnx"
        if out.exists():
            return out
        if translator:
            shutil.rmtree(converted := out.with_suffix(".frames"), ignore_errors=True)
            data = translate_dataset(translator, self.rendered(task, Style.CRUDE), converted, seed)
        elif row == "own":
            width = camera_for(task, self.footage).width
            data = cached(
                ROOT / self.name / task / "own", lambda out: import_footage(Footage(self.footage.folder), out, width)
            )
        else:
            data = self.rendered(task, Style(row))
        if row == "adapt":
            translated, randomised = (
                (data, Dataset(translator.parent / "labelled")),
                self.rendered(task, Style.RANDOMISED),
            )
            train_for_site(task, translated, randomised, shipped("models") / "collision.onnx", out, minutes, seed)
        else:
            (train_collision if task == "collision" else train_segmenter)([data], out, minutes=minutes, seed=seed)
        if translator:
            shutil.rmtree(converted)
        return out

    def scores(self, task, model):
        def measure():
            about = self.test.manifest
            if task == "collision":
                return score_collision(CollisionPredictor(model), ((frame, about.camera) for frame in self.test))
            return score_segmenter(Segmenter(model), self.test, about.classes)

        return remembered(model.with_suffix(".json"), measure) if ROOT in model.parents else measure()


def gazebo_site(name):
    """Gazebo stands in for reality: one set of materials, and other layouts and light in the footage and the test."""
    world, camera = World.load(name), Camera.from_fov(128, 96, 90)

    def recorded(part, frames, seed):
        return cached(
            ROOT / name / part, lambda out: render_dataset(world, None, camera, frames, seed, out, site=GAZEBO_SITE)
        )

    return Site(name, world, recorded("footage", 1024, 2000), recorded("test", 512, 1000))


def camvid_site():
    """CamVid comes with no calibration. The lens and the tilt are judged by eye from its training images."""
    folder, camera = Path(os.environ["SYNFLY_DATA"]) / "segmentation/camvid", Camera.from_fov(240, 180, 65)

    def imported(part, width):
        footage = Footage(folder / part, camera, vehicle=Vehicle(camera_rpy_deg=(0, -4.3, 0)))
        return cached(ROOT / "camvid" / part, lambda out: import_footage(footage, out, width))

    return Site("camvid", World.load("street"), imported("train", 128), imported("val", 240))


def office_site():
    """The places that the camera looks at are halved along the office's length, and a metre between is dropped."""
    folder = Path(os.environ["SYNFLY_DATA"]) / "rgbd/hololens_office"
    whole = cached(ROOT / "office/whole", lambda out: import_footage(Footage(folder), out, 128))
    _, east, _, north, x, y, z, w = np.loadtxt(folder / "groundtruth.txt").T
    places = np.stack([east + 1.5 * 2 * (x * z + w * y), north + 1.5 * (1 - 2 * (x * x + y * y))], 1)  # 1.5 m ahead
    along = places @ np.linalg.svd(places - places.mean(0), full_matrices=False)[2][0]
    along = (along - np.median(along)) * np.sign(np.median(along) - along[0])

    def part(name, chosen):
        frames = (frame for frame, wanted in zip(whole, chosen, strict=True) if wanted)
        frames = (replace(frame, scene=index // FRAMES_PER_SCENE) for index, frame in enumerate(frames))
        about = {"camera": whole.manifest.camera, "recipe": {"imported_from": f"hololens_office, {name}"}}
        return cached(ROOT / "office" / name, lambda out: write_dataset(out, frames, False, **about))

    return Site("office", World.load("office"), part("footage", along < -0.5), part("test", along > 0.5))
