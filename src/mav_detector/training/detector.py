"""The recipe of a detector: train or fine-tune, export, and score on held-out frames."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mav_detector.detector import TASK, Detector, DetectorSettings
from mav_detector.scores import score_detector
from mav_detector.training.examples import BATCH, Batch, batches
from mav_detector.training.network import DetectorNetwork, WithPeaks
from synfly_core import InputError
from synfly_core.model_file import Card
from synfly_core.training.export import ModelOutput, load_weights
from synfly_core.training.loop import fit
from synfly_core.training.optimiser import Optimisation
from synfly_core.training.pyramid import DEFAULT_BACKBONE, FREE_SIDES, trial_images
from synfly_io import Dataset, Frame
from synfly_io.dataset import CLASS
from synfly_io.split import Split, common_classes

THRESHOLD = 0.5
_OPTIMISATION = Optimisation(2.5e-3, weight_decay=0.03, method="muon", pretrained_rate=0.3)
_FEW_SHOT_RATE, _HALF_WAY_FRAMES = 2e-4, 16
_MOST_SCORED_FRAMES = 600


def train_detector(
    datasets: Sequence[Dataset],
    out: Path,
    minutes: float = 10.0,
    seed: int = 0,
    overwrite: bool = False,
    start_from: Path | None = None,
    shots: int | None = None,
    backbone: str | None = None,
    pretrained: bool = True,
    threshold: float | None = None,
) -> Card:
    """Write `out` and its `.safetensors`. `shots` trains on just enough random frames to show each class that often."""
    output, classes = ModelOutput(out, overwrite), common_classes([dataset.with_boxes() for dataset in datasets])
    earlier = Detector(start_from) if start_from else None
    backbone = backbone or (earlier.card.recipe["backbone"] if earlier else DEFAULT_BACKBONE)
    settings = DetectorSettings(
        classes=classes[1:], threshold=threshold or (earlier.settings.threshold if earlier else THRESHOLD)
    )
    recipe: dict[str, Any] = {
        "seed": seed,
        "backbone": backbone,
        "pretrained": pretrained,
        "data": [dataset.summary for dataset in datasets],
    }
    split = Split(datasets, None if shots else 0)
    few = _shots(split, sum(map(len, datasets)), classes, shots, seed) if shots else []
    recipe |= {"shots": shots, "frames": len(few)} if shots else {}
    torch.manual_seed(seed)
    network, optimisation = DetectorNetwork(backbone, pretrained and not earlier, len(settings.classes)), _OPTIMISATION
    if start_from and earlier:
        fresh = None if earlier.settings.classes == settings.classes else "kinds"
        recipe["started_from"] = load_weights(network, start_from, TASK, fresh).recipe
    if earlier and shots:  # a few frames must not wash out what many taught
        optimisation = replace(optimisation, learning_rate=_FEW_SHOT_RATE, method="adam", warm_up_steps=10)
    before = [weight.detach().clone() for weight in network.parameters()]

    def frames(rng: np.random.Generator) -> Iterator[Frame]:
        while few:
            yield from (few[index] for index in rng.permutation(len(few)))
        yield from (frame for frame, _ in split.shuffled(rng))

    loss = _loss_with_fixed_norms if earlier and shots else _loss
    run = fit(
        network, lambda rng: batches(frames(rng), rng), loss, optimisation, 60 * minutes, output.checkpoint, recipe
    )

    if earlier and shots and (earlier.settings.classes == settings.classes or len(settings.classes) == 1):
        # Few frames are learnt by heart, so the weights go only part of the way: a fifth for one frame, half for 16.
        for weight, start in zip(network.parameters(), before, strict=True):
            weight.data.lerp_(start, 1 / (1 + (len(few) / _HALF_WAY_FRAMES) ** 0.5))

    held_out = [frame for frame, _ in split.held_out(_MOST_SCORED_FRAMES)]
    card = Card(
        task=TASK,
        camera=datasets[0].manifest.camera,
        settings=settings.model_dump(),
        recipe=recipe | run.summary(BATCH),
    )
    return output.write(
        WithPeaks(network),
        network,
        trial_images(datasets[0].sample(1)[0].image),
        FREE_SIDES,
        card,
        lambda path: {"held_out": score_detector(Detector(path), held_out, classes)} if held_out else {},
    )


def _shots(split: Split, frames: int, classes: list[str], shots: int, seed: int) -> list[Frame]:
    chosen, seen = [], Counter[int]()
    for _, (frame, _) in zip(range(frames), split.shuffled(np.random.default_rng(seed)), strict=False):
        kinds = frame.objects[:, CLASS].astype(int).tolist()
        if any(seen[kind] < shots for kind in kinds):
            chosen.append(replace(frame, image=frame.image.copy()))
            seen.update(kinds)
        if min(seen[kind] for kind in range(1, len(classes))) >= shots:
            return chosen
    rarest = min(range(1, len(classes)), key=lambda kind: seen[kind])
    raise InputError(
        f"--shots {shots} needs that many of each class, and the data has {seen[rarest]} of '{classes[rarest]}'"
    )


def _loss(network: DetectorNetwork, batch: Batch) -> Tensor:
    """CenterNet's focal loss for the middles. Every cell near a middle learns the box and the class."""
    answer, middle = network(batch.image), batch.heat > 0.999
    logit, count = answer[:, 0], middle.sum().clamp(min=4)
    missed = -functional.logsigmoid(logit) * (1 - logit.sigmoid()).square()
    false = -functional.logsigmoid(-logit) * logit.sigmoid().square() * (1 - batch.heat) ** 4 * (batch.heat >= 0)
    near = batch.heat > 0.2
    cells, wanted, weight = answer.permute(0, 2, 3, 1)[near], batch.boxes.permute(0, 2, 3, 1)[near], batch.heat[near]
    sides = wanted[:, 2:].exp()
    gaps = (cells[:, 1:5] - wanted).abs() / torch.cat([sides.clamp(min=1) / 2, torch.ones_like(sides)], 1)
    each = gaps.sum(1) + functional.cross_entropy(cells[:, 5:], batch.kinds[near], reduction="none")
    weight = (
        weight / sides.prod(1).clamp(min=16).sqrt()
    )  # or large drones, with their many cells, would be all that counts
    loss: Tensor = torch.where(middle, missed, false).sum() / count + (each * weight).sum() / (weight.sum() + 1e-3)
    return loss


def _loss_with_fixed_norms(network: DetectorNetwork, batch: Batch) -> Tensor:
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.eval()
    return _loss(network, batch)
