"""Collision scores that cannot flatter: each beside an image-blind baseline, and again for in-view primitives."""

from collections.abc import Iterable

import numpy as np
from sklearn.metrics import log_loss, roc_auc_score

from genesis_perception.predictor import Perception, Query
from motion_primitives import BLOCKED, UNKNOWN
from motion_primitives.grid import COUNT, PASS_PROBABILITY, sample_states
from motion_primitives.labels import DepthFrame
from synfly_core import Array, Camera
from synfly_core.frames import ORIGIN
from synfly_io import Frame

STATES = 64
_LOGIT_LIMIT, _LOGIT_STEP = 16.0, 0.01
_PASS_LOGIT = np.log(PASS_PROBABILITY / (1 - PASS_PROBABILITY))
# Tallies are kept by bin of the logit, so memory is flat. One edge is the pass threshold itself.
_EDGES = 1 / (1 + np.exp(-_PASS_LOGIT - np.arange(-_LOGIT_LIMIT, _LOGIT_LIMIT, _LOGIT_STEP).round(6)))
_MIDDLES = np.concatenate([_EDGES[:1], (_EDGES[1:] + _EDGES[:-1]) / 2, _EDGES[-1:]])

Scores = dict[str, dict[str, dict[str, float | int | None]]]


def score_collision(perception: Perception, frames: Iterable[tuple[Frame, Camera]], seed: int = 0) -> Scores:
    """Score every frame at the same seeded states.

    The image-blind baseline answers with how often that state and primitive were blocked in the other half
    of the scenes. It knows the geometry and the statistics of this very data, and nothing of the picture.
    """
    settings = perception.settings
    states = sample_states(np.random.default_rng(seed), STATES, settings.max_speed_mps, settings.primitives)
    model = np.zeros((2, 2, len(_MIDDLES)), np.int64)  # in view, blocked, bin
    counts = np.zeros((2, 2, 2, STATES * COUNT), np.int64)  # half, in view, blocked, state and primitive
    for frame, camera in frames:
        labels = DepthFrame(frame.depth_m, camera, frame.level_from_camera).labels(settings.primitives, *states).ravel()
        probabilities, view = perception.answer(Query(frame.image, camera, frame.level_from_camera, ORIGIN, *states))
        known = np.flatnonzero(labels != UNKNOWN)
        in_view = 1 - view.blocks(settings.primitives, *states).ravel()[known]
        blocked = (labels[known] == BLOCKED).astype(int)
        np.add.at(model, (in_view, blocked, np.searchsorted(_EDGES, probabilities.ravel()[known], "right")), 1)
        counts[frame.scene % 2, in_view, blocked, known] += 1
    blind = (counts[::-1, :, 1] + 0.5) / (counts[::-1].sum(2) + 1)
    blind[:, 0] = 1.0
    blind_counts = counts.transpose(2, 0, 1, 3)
    return {
        "model": {"all": _scores(_MIDDLES, *model.sum(0)), "in_view": _scores(_MIDDLES, *model[1])},
        "image_blind": {"all": _scores(blind, *blind_counts), "in_view": _scores(blind[:, 1], *blind_counts[:, :, 1])},
    }


def _scores(probabilities: Array, free: Array, blocked: Array) -> dict[str, float | int | None]:
    """From how many free and how many blocked primitives got each probability. What has no basis is None."""
    passed = probabilities < PASS_PROBABILITY
    weights = np.concatenate([free.ravel(), blocked.ravel()])
    truth, answers = np.repeat([0, 1], free.size), np.tile(probabilities.ravel().clip(1e-7, 1 - 1e-7), 2)
    return {
        "auroc": float(roc_auc_score(truth, answers, sample_weight=weights)) if free.any() and blocked.any() else None,
        "log_loss": float(log_loss(truth, answers, sample_weight=weights)) if weights.any() else None,
        "false_safe_rate": _share(blocked[passed].sum(), (free + blocked)[passed].sum()),
        "pass_rate": _share(free[passed].sum(), free.sum()),
        "primitives": int(weights.sum()),
    }


def _share(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None
