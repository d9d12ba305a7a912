"""Collision scores that cannot flatter: each beside an image-blind baseline, and again for in-view primitives."""

from collections.abc import Iterable

import numpy as np

from genesis_perception.collision.predictor import Perception, Query
from motion_primitives import BLOCKED, UNKNOWN
from motion_primitives.grid import COUNT, PASS_PROBABILITY, sample_states
from motion_primitives.labels import DepthFrame
from synfly_core import Array, Camera
from synfly_core.frames import ORIGIN
from synfly_core.numbers import share
from synfly_core.observation import Observation
from synfly_io import Frame

STATES = 64
_LOGIT_LIMIT, _LOGIT_STEP = 16.0, 0.01
_PASS_LOGIT = np.log(PASS_PROBABILITY / (1 - PASS_PROBABILITY))
# Tallies are kept by bin of the logit, so memory is flat. One edge is the pass threshold itself.
_EDGES = 1 / (1 + np.exp(-_PASS_LOGIT - np.arange(-_LOGIT_LIMIT, _LOGIT_LIMIT, _LOGIT_STEP).round(6)))
_MIDDLES = np.concatenate([_EDGES[:1], (_EDGES[1:] + _EDGES[:-1]) / 2, _EDGES[-1:]])
_RELIABILITY_EDGES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)

Scores = dict[str, dict[str, dict[str, float | int | None]]]


class Tally:
    """Counts answers against labels.

    The image-blind baseline answers with how often that kind of state and that primitive were blocked in the other
    half of the data. It knows the geometry and the statistics of this very data, and nothing of the picture.
    """

    def __init__(self) -> None:
        self._model = np.zeros((2, 2, len(_MIDDLES)), np.int64)  # in view, blocked, bin
        self._counts = np.zeros((2, 2, 2, STATES * COUNT), np.int64)  # half, in view, blocked, state and primitive

    def add(self, probabilities: Array, labels: Array, hidden: Array, half: int, first_state: int = 0) -> None:
        """Arrays (n, 121) for the kinds of state from `first_state` on. `hidden` is what the view alone blocks."""
        known = np.flatnonzero(labels != UNKNOWN)
        in_view, blocked = 1 - hidden.ravel()[known], (labels.ravel()[known] == BLOCKED).astype(int)
        np.add.at(self._model, (in_view, blocked, np.searchsorted(_EDGES, probabilities.ravel()[known], "right")), 1)
        self._counts[half, in_view, blocked, known + first_state * COUNT] += 1

    def scores(self) -> Scores:
        model, counts = self._model, self._counts.transpose(2, 0, 1, 3)
        blind = (counts[1, ::-1] + 0.5) / (counts.sum(0)[::-1] + 1)
        blind[:, 0] = 1.0
        return {
            "model": {"all": _scores(_MIDDLES, *model.sum(0)), "in_view": _scores(_MIDDLES, *model[1])},
            "image_blind": {"all": _scores(blind, *counts), "in_view": _scores(blind[:, 1], *counts[:, :, 1])},
        }

    def curves(self) -> dict[str, list[tuple[float, float]]]:
        """Of the in-view primitives: how often a predicted probability came true, and both rates by threshold."""
        (free, blocked), tenth = self._model[1], np.searchsorted(_RELIABILITY_EDGES, _MIDDLES)
        total, said, true = (
            np.bincount(tenth, weights) for weights in (free + blocked, (free + blocked) * _MIDDLES, blocked)
        )
        below = [(float(limit), limit > _MIDDLES) for limit in np.geomspace(0.001, 0.5, 28)]
        return {
            "reliability": [(said[k] / total[k], true[k] / total[k]) for k in np.flatnonzero(total >= 20)],
            "false_safe_rate": [
                (limit, share(blocked[passed].sum(), (free + blocked)[passed].sum()) or 0.0) for limit, passed in below
            ],
            "pass_rate": [(limit, share(free[passed].sum(), free.sum()) or 0.0) for limit, passed in below],
        }


def scored_states(perception: Perception, seed: int) -> Array:
    settings = perception.settings
    return sample_states(np.random.default_rng(seed), STATES, settings.max_speed_mps, settings.primitives)


def true_labels(perception: Perception, query: Query, depth_m: Array) -> Array:
    """`depth_m` is in the query's view, at any resolution."""
    camera = query.observation.camera.resized(*depth_m.shape[::-1])
    frame = DepthFrame(depth_m, camera, query.level_from_camera, query.camera_position_m)
    return frame.labels(perception.settings.primitives, query.velocity_mps, query.acceleration_mps2, query.margin_m)


def score_collision(perception: Perception, frames: Iterable[tuple[Frame, Camera]], seed: int = 0) -> Scores:
    """Score every frame at the same seeded states."""
    states, tally = scored_states(perception, seed), Tally()
    for frame, camera in frames:
        query = Query(Observation.still(frame.image, camera), frame.level_from_camera, ORIGIN, *states)
        probabilities, view = perception.answer(query)
        hidden = view.blocks(perception.settings.primitives, *states)
        tally.add(probabilities, true_labels(perception, query, frame.depth_m), hidden, frame.scene % 2)
    return tally.scores()


def _scores(probabilities: Array, free: Array, blocked: Array) -> dict[str, float | int | None]:
    """From how many free and how many blocked primitives got each probability. What has no basis is None."""
    passed = probabilities < PASS_PROBABILITY
    # scikit-learn would add SciPy to every install and most of a second to every replay. A test compares with it.
    _, rank = np.unique(probabilities.ravel(), return_inverse=True)
    free_at, blocked_at = np.bincount(rank, free.ravel()), np.bincount(rank, blocked.ravel())
    said = probabilities.clip(1e-7, 1 - 1e-7)
    return {
        "auroc": share(blocked_at @ (free_at.cumsum() - free_at / 2), free_at.sum() * blocked_at.sum()),
        "log_loss": share(-(blocked * np.log(said) + free * np.log1p(-said)).sum(), (free + blocked).sum()),
        "false_safe_rate": share(blocked[passed].sum(), (free + blocked)[passed].sum()),
        "pass_rate": share(free[passed].sum(), free.sum()),
        "primitives": int((free + blocked).sum()),
    }
