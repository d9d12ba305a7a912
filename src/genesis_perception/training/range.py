"""The recipe of a range model: train on clips, export, and score on held-out scenes."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.export import Dim

from genesis_perception.collision.card import FAST, RANGE_CAMERA, RANGE_TASK, RangeSettings
from genesis_perception.collision.range_perception import RangePerception
from genesis_perception.collision.ranging.cues import CHANNELS, ELEVATION, LEVELS_PER_SINE
from genesis_perception.collision.ranging.picture import SHARES
from genesis_perception.collision.ranging.sweep import NEUTRAL
from genesis_perception.collision.scores import score_collision
from genesis_perception.training.range_examples import BATCH, RangeBatch, range_batches
from genesis_perception.training.range_network import RangeNetwork
from synfly_core.model_file import Card
from synfly_core.training.export import ModelOutput, load_weights
from synfly_core.training.loop import fit
from synfly_core.training.optimiser import Optimisation
from synfly_io import Dataset
from synfly_io.split import Split

_LEARNING_RATE, _FINE_TUNING_RATE_SHARE = 2.5e-3, 0.2
_SHARE_WEIGHTS = 4.0, 1.0, 1.5  # the near depth decides what is safe
_HORIZON_WEIGHT, _HORIZON_SINE = 2.0, 0.25
_IN_THE_WAY_WEIGHT, _CORRIDOR_M, _REACH_M = 2.5, 0.8, 5.5
_SCORED_EVERY = 8  # of the held-out scenes


def train_range(
    datasets: Sequence[Dataset],
    out: Path,
    minutes: float = 10.0,
    seed: int = 0,
    overwrite: bool = False,
    start_from: Path | None = None,
    fast: bool = False,
    rate_share: float | None = None,
) -> Card:
    """Write `out` and its `.safetensors`. A run that was killed continues from its checkpoint."""
    output, split = ModelOutput(out, overwrite), Split(datasets)
    rate_share = rate_share or (_FINE_TUNING_RATE_SHARE if start_from else 1.0)
    recipe: dict[str, Any] = {"seed": seed, "rate_share": rate_share, "data": [dataset.summary for dataset in datasets]}
    torch.manual_seed(seed)
    network = RangeNetwork()
    if start_from:
        start = load_weights(network, start_from, RANGE_TASK)
        recipe["started_from"] = start.recipe
        fast = fast or RangeSettings(**start.settings).primitives == FAST.primitives
    optimisation = Optimisation(rate_share * _LEARNING_RATE, weight_decay=0.03, method="muon")
    run = fit(network, partial(_batches, split), _loss, optimisation, 60 * minutes, output.checkpoint, recipe)

    settings = RangeSettings(primitives=FAST.primitives, max_speed_mps=FAST.max_speed_mps) if fast else RangeSettings()
    card = Card(
        task=RANGE_TASK, camera=RANGE_CAMERA, settings=settings.model_dump(), recipe=recipe | run.summary(BATCH)
    )
    held_out = split.held_out()
    scored = [item for item in held_out if item[0].scene // 2 % _SCORED_EVERY == 0] or held_out
    trials = [torch.randint(256, (1, CHANNELS, *size), dtype=torch.uint8) for size in ((48, 64), (32, 104))]
    return output.write(
        network,
        network,
        [{"cues": cues} for cues in trials],
        {"cues": {2: 8 * Dim("rows", min=2), 3: 8 * Dim("columns", min=2)}},
        card,
        lambda path: {"held_out": score_collision(RangePerception(path), scored)},
    )


def _batches(split: Split, rng: np.random.Generator) -> Iterator[RangeBatch]:
    return range_batches(split.shuffled_clips(rng), rng)


def _loss(network: RangeNetwork, batch: RangeBatch) -> Tensor:
    """The pinball loss, which is least when each depth is nearer than the truth just as often as it should be."""
    truth = batch.remoteness[:, None]
    shares, share_weights = (truth.new_tensor(values)[:, None, None] for values in (SHARES, _SHARE_WEIGHTS))
    said = network(batch.cues)
    weight = _attention(batch.cues, said[:, :1].detach()) * ~truth.isnan()
    short = truth.nan_to_num() - said
    slope = (shares - (short.detach() < 0).float()) * share_weights * weight
    loss: Tensor = (short * slope).sum() / (weight.sum() + 1)
    return loss


def _attention(cues: Tensor, near_remoteness: Tensor) -> Tensor:
    """Cells count for more on the horizon, and where they may block a primitive.

    It must not depend on the truth, or the depths would lean towards whatever counts for more.
    """
    sine = (cues[:, ELEVATION, None].float() - NEUTRAL) / LEVELS_PER_SINE
    near_m = near_remoteness.exp()  # nearly so, within reach
    on_horizon = torch.exp(-((sine / _HORIZON_SINE) ** 2))
    in_the_way = torch.exp(-((sine * near_m / _CORRIDOR_M) ** 2)) * torch.sigmoid(_REACH_M - near_m)
    return 1 + _HORIZON_WEIGHT * on_horizon + _IN_THE_WAY_WEIGHT * in_the_way
