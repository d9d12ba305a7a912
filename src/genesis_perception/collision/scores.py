"""Collision scores that cannot flatter: each beside an image-blind baseline, and again for in-view primitives."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from genesis_perception.collision.perception import Outlook, Perception, Query
from genesis_perception.collision.ranging.scores import RangeTally
from motion_primitives import BLOCKED, UNKNOWN
from motion_primitives.grid import COUNT, PASS_PROBABILITY, sample_states
from motion_primitives.labels import DepthFrame
from synfly_core import Array, Camera
from synfly_core.frames import ORIGIN
from synfly_core.numbers import share
from synfly_core.observation import Observation
from synfly_io import Frame
from synfly_io.depth import shrunk

STATES = 64
SETTLING_FRAMES = 3  # the first of a sequence, which no model is scored on
_SPARSE, _POOLED_FOCAL_PX = 0.3, 62.0  # about a degree a pixel
_LOGIT_LIMIT, _LOGIT_STEP = 16.0, 0.01
_PASS_LOGIT = np.log(PASS_PROBABILITY / (1 - PASS_PROBABILITY))
# Tallies are kept by bin of the logit, so memory is flat. One edge is the pass threshold itself.
_EDGES = 1 / (1 + np.exp(-_PASS_LOGIT - np.arange(-_LOGIT_LIMIT, _LOGIT_LIMIT, _LOGIT_STEP).round(6)))
_MIDDLES = np.concatenate([_EDGES[:1], (_EDGES[1:] + _EDGES[:-1]) / 2, _EDGES[-1:]])
_RELIABILITY_EDGES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)

Scores = dict[str, Any]


class Tally:
    """Counts answers against labels.

    The image-blind baseline answers with how often that kind of state and that primitive were blocked in the other
    half of the data. It knows the geometry and the statistics of this very data, and nothing of the picture.
    """

    def __init__(self) -> None:
        self._model = np.zeros((2, 2, len(_MIDDLES)), np.int64)  # in view, blocked, bin
        self._counts = np.zeros((2, 2, 2, STATES * COUNT), np.int64)  # half, in view, blocked, state and primitive
        self.range = RangeTally()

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
        } | ({"range": self.range.scores()} if self.range.pixels else {})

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
    if np.mean(depth_m > 0) < _SPARSE and camera.fx > _POOLED_FOCAL_PX:
        # Nearly every free primitive would cross a gap between a lidar's points, and only the blocked ones be known.
        camera = camera.at_width(max(round(camera.width * _POOLED_FOCAL_PX / camera.fx), 2))
        depth_m = shrunk(depth_m, camera.width, camera.height)
    frame = DepthFrame(depth_m, camera, query.level_from_camera, query.camera_position_m)
    return frame.labels(perception.settings.primitives, query.velocity_mps, query.acceleration_mps2, query.margin_m)


class Scorer:
    """Scores one perception on frames that come in order, each at the same seeded states."""

    def __init__(self, perception: Perception, seed: int = 0, tally: Tally | None = None) -> None:
        self._perception, self._states = perception.fresh(), scored_states(perception, seed)
        self.tally = tally or Tally()
        self._epoch, self._in_epoch = -1, 0

    def add(
        self, observation: Observation, level_from_camera: Array, true_m: Array | None, half: int
    ) -> tuple[Query, Outlook, Array | None]:
        """Return what was asked, the answer, and the true labels if the frame was scored."""
        query = Query(observation, level_from_camera, ORIGIN, *self._states)
        outlook = self._perception.answer(query)
        self._in_epoch = self._in_epoch + 1 if observation.epoch == self._epoch else 1
        self._epoch = observation.epoch
        if true_m is None or (observation.world_from_camera is not None and self._in_epoch <= SETTLING_FRAMES):
            return query, outlook, None
        labels = true_labels(self._perception, query, true_m)
        hidden = outlook.view.blocks(self._perception.settings.primitives, *self._states)
        self.tally.add(outlook.probabilities, labels, hidden, half)
        if outlook.picture:
            self.tally.range.add(outlook.picture, true_m)
        return query, outlook, labels


def score_collision(perception: Perception, frames: Iterable[tuple[Frame, Camera]], seed: int = 0) -> Scores:
    """The perception gets colour and poses only."""
    scorer = Scorer(perception, seed)
    for frame, camera in frames:
        scorer.add(frame.observation(camera), frame.level_from_camera, frame.depth_m, frame.scene % 2)
    return scorer.tally.scores()


def _scores(probabilities: Array, free: Array, blocked: Array) -> dict[str, float | int | None]:
    """From how many free and how many blocked primitives got each probability. What has no basis is None."""
    passed = probabilities < PASS_PROBABILITY
    # scikit-learn would add SciPy to every install and most of a second to every replay. A test compares with it.
    _, rank = np.unique(probabilities.ravel(), return_inverse=True)
    free_at, blocked_at = np.bincount(rank, free.ravel()), np.bincount(rank, blocked.ravel())
    said = probabilities.clip(1e-7, 1 - 1e-7)
    return {
        "auroc": share(float(blocked_at @ (free_at.cumsum() - free_at / 2)), free_at.sum() * blocked_at.sum()),
        "log_loss": share(-(blocked * np.log(said) + free * np.log1p(-said)).sum(), (free + blocked).sum()),
        "false_safe_rate": share(blocked[passed].sum(), (free + blocked)[passed].sum()),
        "pass_rate": share(free[passed].sum(), free.sum()),
        "primitives": int((free + blocked).sum()),
    }
