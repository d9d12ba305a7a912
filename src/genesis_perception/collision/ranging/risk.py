"""Each primitive's probability of collision, from a range picture by the fixed rule.

The rule is applied three times: with every surface at its near depth, at its likely depth, and halfway. Each gives a
primitive's gap: how much room it has to spare. A gap that closes at those means a probability of 0.05, 0.5 and 0.19.
"""

import math

import numpy as np

from genesis_perception.collision.perception import Query
from genesis_perception.collision.ranging.picture import SHARES, RangePicture
from motion_primitives import Primitives
from motion_primitives.labels import DepthFrame
from synfly_core import Array

_LOGIT_STEP = -math.log(SHARES[0] / (1 - SHARES[0])) / 2  # between one of the three depths and the next
# A primitive meets many cells. With each spread this much wider, held-out clips of doorways and thickets block at
# most 1 in 20 of those given 0.05. Open worlds block fewer.
_WIDENING = 0.22
_SPARE_M = 0.15  # a wider gap counts as this
_METRES_PER_LOGIT = 0.04  # beyond the first and the last of the three


def wary_depth_m(picture: RangePicture) -> Array:
    """A way that is clear of every surface at this depth has a probability of collision below 0.05."""
    return np.asarray(picture.near_m * (picture.near_m / picture.likely_m) ** _WIDENING)


def collision_probabilities(picture: RangePicture, query: Query, primitives: Primitives) -> Array:
    """float32 (n, 121) for the query's states."""
    rollouts = primitives.axis_rollouts(query.velocity_mps, query.acceleration_mps2)
    radii_m = primitives.radii(query.velocity_mps) + query.margin_m

    def gaps_m(depth_m: Array) -> Array:
        frame = DepthFrame(depth_m, picture.lens.cells, query.level_from_camera, query.camera_position_m)
        return frame.gaps_m(rollouts, radii_m, primitives.near_m, _SPARE_M)

    wary_m = wary_depth_m(picture)
    near_m, likely_m = gaps_m(wary_m), gaps_m(picture.likely_m)
    between_m = gaps_m(np.sqrt(wary_m * picture.likely_m))
    # What is blocked at any depth is at least that likely, even if a nearer surface would have been missed.
    between_m = np.minimum(between_m, likely_m)
    near_m = np.minimum(near_m, between_m)
    logits = (
        (np.minimum(likely_m, 0) + np.maximum(near_m, 0)) / -_METRES_PER_LOGIT
        + _LOGIT_STEP * (_closed_share(near_m, between_m) + _closed_share(between_m, likely_m) - 2)
    ).clip(-30, 30)
    return np.asarray(1 / (1 + np.exp(-logits)), np.float32)


def _closed_share(first_m: Array, second_m: Array) -> Array:
    """How much of the way from one gap to a wider one is closed."""
    return np.asarray(((1e-4 - first_m) / (second_m - first_m + 1e-4)).clip(0, 1))
