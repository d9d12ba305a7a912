"""All of GeneSIS-RT in one step: import, render, train the translator, translate, train, export and report.

Each step leaves its result whole in a folder beside the model, so a rerun does only what is missing.
"""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genesis_perception import CollisionPredictor
from genesis_perception.collision.fitness import unfit_to_fly
from genesis_perception.training.translator import LEAST_FRAMES, train_translator
from genesis_perception.translation import signals
from genesis_perception.translation.translator import Translator
from synfly.datasets.rendering import render_dataset
from synfly.datasets.translating import translate_dataset
from synfly.jobs.parallel import Workers
from synfly.training.adapt_report import write_adapt_report
from synfly.training.site_recipe import SEGMENTATION_WIDTH_PX, camera_for, tilts_of, train_for_site
from synfly_core import InputError
from synfly_core.model_file import open_model
from synfly_core.output import check_output, check_removable, remove_output, whole_output
from synfly_core.training.export import ModelOutput
from synfly_io import Dataset
from synfly_io.footage import Footage
from synfly_io.importing import import_footage
from synfly_sim import Style, World

_TRANSLATOR_SHARE, _TRAINING_SHARE = 0.25, 0.6  # of the minutes; rendering and converting take the rest
_FRAMES_A_MINUTE = {"collision": 2500, "segmentation": 500}
_LEAST_RENDERED = 256
ENOUGH_VIEWS = 100
COLLAPSED_BELOW = {"geometry": 0.65, "realism": 0.2, "agreement": 0.1}
_PLAN = "plan.json"


@dataclass(frozen=True)
class Plan:
    task: str
    world: World
    minutes: float
    seed: int
    collision_model: Path
    fov_deg: float  # of footage without a calibration


def adapt_to_site(
    source: Footage, plan: Plan, out: Path, overwrite: bool = False, workers: Workers = None
) -> dict[str, Any]:
    work, report = out.with_suffix(".adapting"), out.with_suffix(".html")
    made = work / "model.onnx"
    if plan.task == "collision":
        CollisionPredictor(plan.collision_model)  # a wrong one is refused now, not after the translator
    if not made.exists():  # else an earlier run may have delivered some of these
        ModelOutput(out, overwrite)
        check_output(report, overwrite)
    _claim(work, source, plan, overwrite)

    def step(name: str, make: Callable[[Path], object]) -> Path:
        if not (work / name).exists():
            print(f"adapt: making {name}", file=sys.stderr, flush=True)
            make(work / name)
        return work / name

    try:
        footage = Dataset(
            step("footage", lambda path: import_footage(source, path, SEGMENTATION_WIDTH_PX, fov_deg=plan.fov_deg))
        )
        if len(footage) < LEAST_FRAMES:
            raise InputError(
                f"{source.path} has {len(footage)} frames, which is too little: walk the place for a minute or more"
            )
    except InputError:
        remove_output(work)  # nothing in it is worth continuing from
        raise

    def rendered(task: str, style: Style) -> Dataset:
        frames = max(round(_FRAMES_A_MINUTE[task] * plan.minutes / (1 if style is Style.CRUDE else 2)), _LEAST_RENDERED)
        camera, tilts = camera_for(task, footage), tilts_of(footage)
        return Dataset(
            step(
                f"{style.value}_{task}",
                lambda path: render_dataset(
                    plan.world, style, camera, frames, plan.seed, path, False, workers, tilts=tilts
                ),
            )
        )

    crude, varied, labelled = (
        rendered("segmentation", Style.CRUDE),
        rendered("segmentation", Style.RANDOMISED),
        work / "labelled",
    )
    minutes = _TRANSLATOR_SHARE * plan.minutes
    translator = step(
        "translator.onnx",
        lambda path: train_translator(crude, footage, path, "swatches", minutes, plan.seed, True, varied, labelled),
    )
    reviews = Translator(translator).card.scores
    crude, randomised = rendered(plan.task, Style.CRUDE), rendered(plan.task, Style.RANDOMISED)
    converted = Dataset(
        step("converted", lambda path: translate_dataset(translator, crude, path, plan.seed, False, workers))
    )
    fallen = [
        f"{name} {reviews['chosen'][name]:.2f}"
        for name, least in COLLAPSED_BELOW.items()
        if reviews["chosen"][name] < least
    ]
    translated = None if fallen else (converted, Dataset(labelled))
    minutes = _TRAINING_SHARE * plan.minutes
    step(
        made.name,
        lambda path: train_for_site(
            plan.task, translated, randomised, plan.collision_model, path, minutes, plan.seed, True
        ),
    )

    views = signals.distinct_views([frame.image for frame in footage.sample(2000)])
    result: dict[str, Any] = {
        "model": str(out),
        "report": str(report),
        "task": plan.task,
        "frames": len(footage),
        "distinct_views": views,
        "collapsed": bool(fallen),
    }
    result |= {
        "translation": reviews,
        "scores": open_model(made, None)[1].scores,
        "warnings": _warnings(footage, views, fallen, plan),
    }
    if plan.task == "collision" and (unfit := unfit_to_fly(result["scores"])):
        result["warnings"].append(f"avoid will not command a vehicle by it, since {unfit}.")
    with whole_output(report, overwrite=True) as draft:
        write_adapt_report(
            draft,
            result,
            source.path.resolve().name,
            plan.world.name,
            crude,
            converted,
            footage,
            made,
            plan.collision_model,
        )
    for suffix in (".safetensors", ".onnx"):
        with whole_output(out.with_suffix(suffix), overwrite=True) as draft:
            shutil.copyfile(made.with_suffix(suffix), draft)
    remove_output(work)
    return result


def _claim(work: Path, source: Footage, plan: Plan, overwrite: bool) -> None:
    """Only the same command continues a run."""
    files = [
        file
        for file in (source.path, *source.path.rglob("*"))
        if file.is_file() and work.resolve() not in file.resolve().parents
    ]
    about = vars(plan) | {
        "footage": [
            source.path.resolve(),
            len(files),
            sum(file.stat().st_size for file in files),
            source.camera,
            source.mount.tolist(),
            source.topics,
        ]
    }
    text = json.dumps(about, default=str)
    if (work / _PLAN).is_file() and (work / _PLAN).read_text(encoding="utf-8") != text:
        if not overwrite:
            raise InputError(f"{work} holds a run with other footage or settings: repeat those, or pass --overwrite")
        check_removable(work)
        remove_output(work)
    if not (work / _PLAN).is_file():
        with whole_output(work, False, (_PLAN,)) as draft:
            (draft / _PLAN).write_text(text, encoding="utf-8")


def _warnings(footage: Dataset, views: int, fallen: list[str], plan: Plan) -> list[str]:
    found = []
    if fallen:
        found.append(
            f"Translation collapsed ({', '.join(fallen)}), "
            "so the model was trained on randomised frames alone and is not adapted. "
            "Choose a world more like the place, or give more minutes."
        )
    if views < ENOUGH_VIEWS:
        found.append(
            f"The footage is too little: it shows {views} distinct views, "
            f"and {ENOUGH_VIEWS} or more are advised. Film more of the place."
        )
    if not footage.manifest.calibrated:
        found.append(
            f"The footage has no calibration, "
            f"so its lens was taken to be {plan.fov_deg:g} degrees wide: pass --camera or --fov."
        )
    return found
