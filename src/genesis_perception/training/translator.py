"""The recipe of a translator: train, review it as it goes, and export the best."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from genesis_perception.training.cycle_gan import LIGHT, PAPER, CycleGan
from genesis_perception.training.review import SIGNALS, Reviewer
from genesis_perception.training.swatch_learner import SwatchLearner
from genesis_perception.training.translator_batches import Batch, Sources
from genesis_perception.translation.translator import TASK
from synfly_core import Array, Camera, InputError
from synfly_core.frames import IDENTITY
from synfly_core.model_file import STEP_PX, Card
from synfly_core.training.export import ModelOutput
from synfly_core.training.loop import Run, fit
from synfly_io import Dataset, Frame
from synfly_io.importing import FRAMES_PER_SCENE, write_dataset

LEAST_FRAMES = 16
SAMPLES = ".samples.png"
_REVIEWS = (0.25, 0.4, 0.55, 0.7, 0.85, 1.0)  # shares of the budget
_SIGNAL_NOISE = 0.08
_LEAST_SIDE_PX = 2 * STEP_PX
_MOST_PIXELS = 160 * 128

Observer = Callable[[nn.Module, dict[str, float]], None]


def train_translator(
    simulated: Dataset,
    footage: Dataset,
    out: Path,
    preset: str = "swatches",
    minutes: float = 10.0,
    seed: int = 0,
    overwrite: bool = False,
    varied: Dataset | None = None,
    labelled_footage: Path | None = None,
    observer: Observer = lambda *_: None,
) -> Card:
    """Write `out` and a grid of samples. The footage's labels, if it has any, are never read.

    The default preset can also write some of the footage, as it labels that itself, to `labelled_footage`.
    """
    output, about = ModelOutput(out, overwrite, SAMPLES), simulated.with_masks().with_depth().manifest
    if len(footage) < LEAST_FRAMES:
        raise InputError(f"{footage.folder} has {len(footage)} frames, and a translator needs {LEAST_FRAMES} or more")
    if varied and varied.with_masks().manifest.classes != about.classes:
        raise InputError(f"{varied.folder} has other classes than {simulated.folder}: render both from one world")
    sources = Sources(simulated, footage, varied, _working_camera(about.camera, preset))
    recipe: dict[str, Any] = {"preset": preset, "seed": seed, "footage": footage.summary}
    recipe["data"] = [dataset.summary for dataset in (simulated, varied) if dataset]
    torch.manual_seed(seed)
    reviewer = Reviewer(sources, output.extra)
    learner = (
        SwatchLearner(sources.camera, reviewer.class_shares, reviewer.real, reviewer.real_features)
        if preset == "swatches"
        else CycleGan(PAPER if preset == "paper" else LIGHT, reviewer.real)
    )
    training = _Training(learner, reviewer, observer, keep_last=preset == "paper")
    batches = partial(sources.batches, learner.sizes)
    run = fit(
        training,
        batches,
        _Training.loss,
        learner.optimisation,
        60 * minutes,
        output.checkpoint,
        recipe,
        training.after_step,
    )

    reviewer.show(training.best)
    if labelled_footage and isinstance(learner, SwatchLearner):
        _write_labelled(learner.labels(), reviewer.real, sources, labelled_footage)
    card = Card(
        task=TASK,
        camera=sources.camera,
        settings={"classes": about.classes},
        recipe=recipe | run.summary(learner.sizes[0]),
    )
    trial = {name: value[:1] for name, value in reviewer.inputs.items()}
    scores = {"chosen": training.chosen(), "reviews": training.reviews()}
    return output.write(training.best, None, [trial], {}, card, lambda _: scores)


def _write_labelled(labels: Array, images: Array, sources: Sources, out: Path) -> None:
    about, blank = sources.simulated.manifest, np.zeros(labels.shape[1:], np.float32)
    frames = (Frame(images[n], blank, labels[n], IDENTITY, n // FRAMES_PER_SCENE) for n in range(len(images)))
    recipe = sources.footage.manifest.recipe | {"labels": "model-labelled"}
    write_dataset(out, frames, True, camera=sources.camera, has_depth=False, classes=about.classes, recipe=recipe)


def _working_camera(camera: Camera, preset: str) -> Camera:
    """Networks take sides in steps. Swatches are whole pictures, so their size is also capped."""
    scale = min(_MOST_PIXELS / (camera.width * camera.height), 1.0) ** 0.5 if preset == "swatches" else 1.0
    step = STEP_PX if preset == "swatches" else STEP_PX // 2
    return camera.resized(
        *(max(step * round(scale * side / step), _LEAST_SIDE_PX) for side in (camera.width, camera.height))
    )


class _Training(nn.Module):
    """A learner, the record of its reviews, and the best converter so far: all that a checkpoint holds."""

    history: Tensor

    def __init__(
        self, learner: SwatchLearner | CycleGan, reviewer: Reviewer, observer: Observer, keep_last: bool
    ) -> None:
        super().__init__()
        self.learner, self.best = learner, deepcopy(learner.converter)
        self._reviewer, self._observer, self._keep_last = reviewer, observer, keep_last
        self.register_buffer("history", torch.zeros(len(_REVIEWS), 1 + len(SIGNALS), dtype=torch.float64))

    def loss(self, batch: Batch) -> Tensor:
        return self.learner.loss(batch)

    def reviews(self) -> list[dict[str, float]]:
        return [dict(zip(("share", *SIGNALS), row, strict=True)) for row in self.history.tolist() if row[0]]

    def chosen(self) -> dict[str, float]:
        """The last review that is not clearly worse than another: the signals show a fall, but not a small gain."""
        reviews = self.reviews()
        merits = [sum(review[name] for name in SIGNALS) for review in reviews]
        good = [review for review, merit in zip(reviews, merits, strict=True) if merit > max(merits) - _SIGNAL_NOISE]
        return (reviews if self._keep_last else good)[-1]

    def after_step(self, run: Run) -> None:
        due = sum(share <= run.spent_share for share in _REVIEWS) - 1
        reviewing = due >= 0 and not self.history[due, 0]
        self.learner.advance(run, reviewing)
        if reviewing:
            self.history[due] = self.history.new_tensor([_REVIEWS[due], *self._reviewer.review(self.learner.converter)])
            if self.chosen() == self.reviews()[-1]:
                self.best.load_state_dict(self.learner.converter.state_dict())
            self._observer(self.learner, self.reviews()[-1])
