"""Each feature as a Python call, beside its baselines.

Set YOLO to the path of a one-class YOLO26n, exported end to end at 640x512, to time it beside the detector.
"""

import os
import tempfile
from functools import partial
from pathlib import Path

import contenders
from race import race
from rivals import SHAPES, export, export_vit, paper_network
from timing import SIZES, command, percentiles


def table(title, makers_by_size):
    from tables import header, row

    results = [{name: figures for name, *figures in race(makers)} for makers in makers_by_size.values()]
    middle = list(makers_by_size)[len(results) // 2]
    header(title, *makers_by_size, f"CPU at 30 Hz, {middle}", "peak, MB")
    for name, (_, cpu_s, _) in results[len(results) // 2].items():
        times = (percentiles(result[name][0]) for result in results)
        row(name, *times, f"{30 * cpu_s:.1%}", f"{max(result[name][2] for result in results):.0f}")


def flying(folder, size):
    from scenes import filmed

    from synfly_core import Camera
    from synfly_sim import World

    forest, camera = World.load("forest"), Camera.from_fov(*size, 90)
    places = [(*contenders.VELOCITY * frame / 30, 0) for frame in range(30)]
    images = [image for _, image, _, _ in filmed(forest, camera, places)]
    makers = {
        f"`{name}`": partial(contenders.frame_to_command, name, images) for name in ("range", "fast", "collision")
    }
    makers["a ViT-S encoder alone"] = partial(contenders.vit, folder / "vit.onnx", images)
    for shape in SHAPES:
        makers[f"paper, {shape}, onnxruntime"] = partial(contenders.paper, folder / f"{shape}.onnx", images)
        makers[f"paper, {shape}, torch"] = partial(contenders.paper, shape, images)
    return makers


def seeing(size):
    from drones import picture_with_drone

    from synfly.datasets.filming import Subject
    from synfly_core import Camera

    images = [picture_with_drone(Camera.from_fov(*size, 90), 5)]
    makers = {"detect": partial(contenders.detect, images)}
    if os.environ.get("YOLO"):
        makers["YOLO26n"] = partial(contenders.yolo, os.environ["YOLO"], images)
    filmed = Subject("kit_gps").studio(size, 0)[0].film(0.05, 0.5)[0]
    return makers | {"segment": partial(contenders.segment, images), "key": partial(contenders.key, filmed)}


def making(folder, size):
    """The translators are barely trained, which does not change their speed."""
    crude, footage, makers = folder / "crude", folder / "footage", {}
    for style, out in (("crude", crude), ("unseen", footage)):
        resolution = "{}x{}".format(*size)
        command("render", "warehouse", "--style", style, "--resolution", resolution, "--frames", 256, "--out", out)
    for preset in ("swatches", "paper"):
        model = folder / f"{preset}.onnx"
        command("train", "translator", crude, footage, "--preset", preset, "--minutes", 0.02, "--out", model)
        makers[f"translate, `{preset}`"] = partial(contenders.translate, model, crude)
    return makers | {"render, with labels": partial(contenders.render_with_labels, size)}


def main():
    with tempfile.TemporaryDirectory() as name:
        for shape in SHAPES:
            export(paper_network(shape), Path(name, f"{shape}.onnx"))
        export_vit(Path(name, "vit.onnx"))
        table("frame to command", {title: flying(Path(name), size) for title, size in SIZES.items()})
        table("one image", {title: seeing(size) for title, size in SIZES.items()})
        sizes = {"128×96": (128, 96), "64×48": (64, 48)}
        table("one frame of data", {title: making(Path(name, title), size) for title, size in sizes.items()})


if __name__ == "__main__":
    main()
