"""The shortest primitives are free without being seen, and a branch beside or above the vehicle is in no picture."""

import numpy as np

from genesis_perception.collision.perception import Query
from motion_primitives import Primitives
from motion_primitives.grid import COUNT, SIDE
from synfly_core import Array
from synfly_flight.mapping.grid import kernel

_OUT_OF_SIGHT_TAN, _TOO_NEAR_M = 0.6, 0.8
_CLOSER_M = 0.03


def blocked_by_memory(points_m: Array, query: Query, primitives: Primitives) -> Array:
    """Which primitives (121,) close in on points (n, 3) of their own frame that the picture may not show."""
    x, y, z = points_m.T
    unseen = np.maximum(np.abs(y), np.abs(z)) > _OUT_OF_SIGHT_TAN * (x - _TOO_NEAR_M / 2)
    rollouts = primitives.axis_rollouts(query.velocity_mps[0], query.acceleration_mps2[0])
    return np.asarray(_closes_in(rollouts, points_m[unseen], primitives.radius_m + query.margin_m).reshape(COUNT))


@kernel
def _closes_in(rollouts: Array, points_m: Array, radius_m: float) -> Array:
    """Whether each rollout (11, 11) comes within the radius of a point, and nearer to it than the vehicle is now."""
    closes = np.zeros((SIDE, SIDE), np.bool_)
    for x, y, z in points_m:
        limit = min(radius_m, np.sqrt(x * x + y * y + z * z) - _CLOSER_M) ** 2 - z * z
        for t in range(rollouts.shape[2] if limit > 0 else 0):
            for ix in range(SIDE):
                room = limit - (rollouts[0, ix, t] - x) ** 2
                for iy in range(SIDE if room > 0 else 0):
                    closes[ix, iy] |= (rollouts[1, iy, t] - y) ** 2 < room
    return closes
