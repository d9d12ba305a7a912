"""The recipe of a collision model: train, calibrate on held-out scenes, export, and score."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from genesis_perception.collision.card import FAST, MODEL_CAMERA, TASK, CollisionSettings
from genesis_perception.collision.predictor import CollisionPredictor
from genesis_perception.collision.scores import score_collision
from genesis_perception.training.examples import CLEARANCE_LIMIT_M, Batch, Examples
from genesis_perception.training.networks import Calibrated, FieldNetwork, PaperNetwork
from motion_primitives import BLOCKED, UNKNOWN
from synfly_core import Camera, InputError
from synfly_core.model_file import Card
from synfly_core.training.export import ModelOutput, load_weights
from synfly_core.training.loop import fit
from synfly_core.training.optimiser import Optimisation
from synfly_io import Dataset, Frame
from synfly_io.split import Split

_BATCH = 128
_PAPER_L2 = 1e-5
_FIELD_MARGIN_M = 0.25


def train_collision(
    datasets: Sequence[Dataset],
    out: Path,
    preset: str = "field",
    minutes: float = 10.0,
    seed: int = 0,
    overwrite: bool = False,
    start_from: Path | None = None,
    rate_share: float = 1.0,
    fast: bool = False,
) -> Card:
    """Write `out` and its `.safetensors`. A run that was killed continues from its checkpoint."""
    output, split, paper = ModelOutput(out, overwrite), Split(datasets), preset == "paper"
    start = CollisionPredictor(start_from).settings.primitives if start_from else None
    fast = fast or start == FAST.primitives
    heights = [height for dataset in datasets for height in dataset.manifest.camera_height_m or ()]
    heights = heights or list(CollisionSettings().camera_height_m)  # footage does not say how high it was taken
    settings = (FAST if fast else CollisionSettings()).model_copy(
        update={"max_margin_m": 0.0 if paper else _FIELD_MARGIN_M, "camera_height_m": (min(heights), max(heights))}
    )
    recipe = {
        "preset": preset,
        "fast": fast,
        "seed": seed,
        "data": [dataset.summary for dataset in datasets],
    }
    torch.manual_seed(seed)
    network: nn.Module
    if paper:
        network, examples = PaperNetwork(), Examples(settings, 16, None)
        loss, optimisation = _paper_loss, Optimisation(1e-3 * rate_share, l2=_PAPER_L2)
    else:
        network = FieldNetwork(settings)
        examples = Examples(settings, 2, network.cells_m())
        loss, optimisation = _field_loss, Optimisation(4e-3 * rate_share, weight_decay=0.03, method="muon")
    if start_from:
        # What was learnt of seeing carries over to another grid, but the field's cells lie elsewhere.
        fresh = None if start == settings.primitives else "to_field"
        recipe["started_from"] = load_weights(network, start_from, TASK, fresh).recipe
    batches = partial(_batches, split, examples)
    run = fit(network, batches, loss, optimisation, 60 * minutes, output.checkpoint, recipe)

    held_out = split.held_out()
    # Scenes go to calibration or to the card's scores in pairs, since scoring halves them again by parity.
    calibration = [item for item in held_out if item[0].scene // 2 % 2] or held_out
    scoring = [item for item in held_out if not item[0].scene // 2 % 2] or held_out
    checks = Examples(settings, 8, None)
    shipped = _calibrated(network, checks, calibration)
    recipe |= run.summary(_BATCH)
    card = Card(task=TASK, camera=MODEL_CAMERA, settings=settings.model_dump(), recipe=recipe)
    trials = [
        checks.batch([item], np.random.default_rng(seed), augment=True) for item in held_out[:: len(held_out) // 8]
    ]
    return output.write(
        shipped,
        network,
        [{"image": trial.image, "states": trial.states} for trial in trials],
        {"image": {}, "states": {1: "states"}},
        card,
        lambda path: {"held_out": score_collision(CollisionPredictor(path), scoring)},
    )


def _batches(split: Split, examples: Examples, rng: np.random.Generator) -> Iterator[Batch]:
    frames = split.shuffled(rng)
    while True:
        yield examples.batch([next(frames) for _ in range(_BATCH)], rng, augment=True)


def _log_loss(logits: Tensor, blocked: Tensor, known: Tensor) -> Tensor:
    weight = known.float()
    return binary_cross_entropy_with_logits(logits, blocked.float(), weight, reduction="sum") / (weight.sum() + 1)


def _paper_loss(network: nn.Module, batch: Batch) -> Tensor:
    return _log_loss(network(batch.image, batch.states), batch.labels == BLOCKED, batch.labels != UNKNOWN)


def _field_loss(network: nn.Module, batch: Batch) -> Tensor:
    """The primitives' log loss, and the same for every cell of the field, which teaches far more a frame."""
    assert isinstance(network, FieldNetwork)
    field = network.field(batch.image)
    primitives = _log_loss(
        network.read(field, batch.states), batch.labels == BLOCKED, batch.in_view & (batch.labels != UNKNOWN)
    )
    clearances = batch.clearances_m.view_as(field[:, 0])
    radii = torch.empty_like(clearances).uniform_(0.15, CLEARANCE_LIMIT_M - 0.15)
    return primitives + _log_loss(network.logits_at(field, radii), clearances <= radii, ~clearances.isnan())


def _calibrated(network: nn.Module, examples: Examples, frames: list[tuple[Frame, Camera]]) -> Calibrated:
    """Platt scaling on the in-view primitives: geometry answers for the rest."""
    rng, logits, blocked = np.random.default_rng(0), [], []
    for first in range(0, len(frames), _BATCH):
        batch = examples.batch(frames[first : first + _BATCH], rng, augment=False)
        counted = batch.in_view & (batch.labels != UNKNOWN)
        with torch.no_grad():
            logits.append(network(batch.image, batch.states)[counted])
        blocked.append(batch.labels[counted] == BLOCKED)
    truth = torch.cat(blocked).numpy()
    if truth.all() or not truth.any():
        raise InputError(
            "the held-out scenes do not show both free and blocked primitives, so nothing can be calibrated"
        )
    line = LogisticRegression().fit(torch.cat(logits).numpy()[:, None], truth)
    return Calibrated(network, float(line.coef_[0, 0]), float(line.intercept_[0]))
