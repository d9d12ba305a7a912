"""`synfly adapt`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, Processes, Ray, Seed, positive, show
from synfly.commands.score_tables import scores_table
from synfly.commands.sources import CameraFile, FieldOfView, ParamsFile, Topic, mounted_camera


class Task(str, Enum):
    COLLISION = "collision"
    SEGMENTATION = "segmentation"


def adapt(
    footage: Annotated[
        Path, typer.Argument(help="A bag, a video or a folder of images of the place. It needs no labels.")
    ],
    world: Annotated[str, typer.Option(help="A crude world like it: a shipped one's name, or a YAML file.")],
    out: Annotated[Path, typer.Option(help="The model file, ending in .onnx. The report goes beside it.")],
    task: Annotated[Task, typer.Option(help="What the model is for.")] = Task.COLLISION,
    minutes: Annotated[float, typer.Option(callback=positive, help="About how long all the steps may take.")] = 30.0,
    start_from: Annotated[str, typer.Option("--from", help="The collision model to fine-tune.")] = "collision",
    camera: CameraFile = None,
    fov: FieldOfView = 90.0,
    params_file: ParamsFile = None,
    image: Topic = "",
    camera_info: Topic = "",
    odometry: Topic = "",
    seed: Seed = 0,
    processes: Processes = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a model for a place from unlabelled footage of it. After a kill, the same command continues.

    Example: synfly adapt my_bag --world warehouse --out out/site.onnx
    """
    from genesis_perception.collision.predictor import find_collision_model
    from synfly_io.bags import Topics
    from synfly_io.footage import Footage
    from synfly_sim import World

    calibration, vehicle = mounted_camera(params_file, camera)
    topics = Topics(image, camera_info, "none", odometry=odometry)
    source = Footage(footage, calibration, topics, vehicle=vehicle, rectified=vehicle.rectified)
    rules, start = World.load(world), find_collision_model(start_from)
    from synfly.training.adapting import Plan, adapt_to_site

    result = adapt_to_site(source, Plan(task.value, rules, minutes, seed, start, fov), out, overwrite, ray or processes)
    held_out = result["scores"].get("held_out")
    lines = [f"On held-out simulated frames:\n{scores_table(task.value, held_out)}"] if held_out else []
    lines += [f"warning: {warning}" for warning in result["warnings"]]
    show(result, as_json, "\n".join([*lines, f"model: {out}", f"report: {result['report']}"]))
