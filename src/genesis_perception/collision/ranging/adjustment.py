"""The compiled fit of a two-frame pose, and of each corner's nearness, to where the corners were found."""

import numpy as np
from numba import njit

from synfly_core import Array

_ROUNDS = 6
_LEAST_ERROR_PX = 0.15
_NEARNESS_PRIOR = 0.1  # one over its variance: it only keeps a pair without a baseline solvable
_OUTLIER = 4.0  # the squared misfit, in deviations, at which a corner counts half

kernel = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)


@kernel
def _certainties(detail: Array, corners: Array, mismatch: Array) -> Array:
    """Each corner's inverse covariance (xx, xy, yy). A corner on an edge is sure across it, and not along it."""
    height, width = detail.shape
    found = np.zeros((len(corners), 3))
    for n in range(len(corners)):
        if mismatch[n] < 0:
            continue
        u, v = int(corners[n, 0]), int(corners[n, 1])
        xx = xy = yy = 1.0
        for row in range(max(v - 3, 1), min(v + 4, height - 1)):
            for column in range(max(u - 3, 1), min(u + 4, width - 1)):
                across = 0.5 * (float(detail[row, column + 1]) - float(detail[row, column - 1]))
                down = 0.5 * (float(detail[row + 1, column]) - float(detail[row - 1, column]))
                xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
        noise = 8.0 * (mismatch[n] + 1.0) ** 2 / (xx * yy - xy * xy + 1.0)
        a, b, c = noise * yy + _LEAST_ERROR_PX**2, -noise * xy, noise * xx + _LEAST_ERROR_PX**2
        determinant = a * c - b * b
        found[n, 0], found[n, 1], found[n, 2] = c / determinant, -b / determinant, a / determinant
    return found


@kernel
def _solved(matrix: Array, vector: Array) -> Array:
    """For a small positive definite matrix. NumPy's solver would need SciPy to compile."""
    size = len(vector)
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                share = matrix[row, pivot] / matrix[pivot, pivot]
                for column in range(size):
                    matrix[row, column] -= share * matrix[pivot, column]
                vector[row] -= share * vector[pivot]
    for row in range(size):
        vector[row] /= matrix[row, row]
    return vector


@kernel
def _turned(rotation: Array, turn_rad: Array) -> Array:
    """`rotation`, followed by a small turn."""
    result = rotation.copy()
    for row in range(3):
        after, before = (row + 1) % 3, (row + 2) % 3
        for column in range(3):
            result[row, column] += (
                turn_rad[after] * rotation[before, column] - turn_rad[before] * rotation[after, column]
            )
    return result


@kernel
def adjust_pose(
    detail: Array,
    matrix: Array,
    corners: Array,
    found: Array,
    mismatch: Array,
    rotation: Array,
    step_m: Array,
    turn_error_rad: float,
    step_error_m: float,
) -> tuple[Array, Array, Array]:
    """Return the mended rotation and step, and the tracks. A corner whose `mismatch` is negative was lost.

    This is Gauss-Newton on the six numbers of the pose, with each corner's nearness solved out. What the corners cannot
    tell, such as the scale, stays as the estimator gave it.
    """
    fx, fy, cx, cy = matrix[0, 0], matrix[1, 1], matrix[0, 2], matrix[1, 2]
    certainties = _certainties(detail, corners, mismatch)
    tracks = np.zeros((len(corners), 3))
    tracks[:, 1] = 1e3
    change, by_u, by_v = np.zeros(6), np.empty(6), np.empty(6)
    turn, step = rotation.copy(), step_m.copy()
    for done in range(_ROUNDS + 1):
        normal, gradient = np.zeros((6, 6)), np.zeros(6)
        for k in range(6):
            normal[k, k] = 1 / (turn_error_rad if k < 3 else step_error_m) ** 2
            gradient[k] = -normal[k, k] * change[k]
        for n in range(len(corners)):
            if mismatch[n] < 0:
                continue
            right, down = (corners[n, 0] - cx) / fx, (corners[n, 1] - cy) / fy
            x = turn[0, 0] * right + turn[0, 1] * down + turn[0, 2]
            y = turn[1, 0] * right + turn[1, 1] * down + turn[1, 2]
            z = turn[2, 0] * right + turn[2, 1] * down + turn[2, 2]
            a, b, c = certainties[n]
            u, v = (found[n, 0] - cx) / fx, (found[n, 1] - cy) / fy
            # The misfit is linear in nearness once it is multiplied by the depth in the earlier frame.
            along_u, along_v = fx * (step[0] - u * step[2]), fy * (step[1] - v * step[2])
            off_u, off_v = fx * (u * z - x), fy * (v * z - y)
            pull_u, pull_v = a * along_u + b * along_v, b * along_u + c * along_v
            sureness = pull_u * along_u + pull_v * along_v + _NEARNESS_PRIOR
            nearness = (pull_u * off_u + pull_v * off_v) / sureness
            held = max(nearness, 0.0)  # nothing that stands still is farther than infinity
            depth = max(z + held * step[2], 0.2)
            off_u, off_v = (off_u - held * along_u) / depth, (off_v - held * along_v) / depth
            misfit = a * off_u * off_u + 2 * b * off_u * off_v + c * off_v * off_v
            tracks[n, 0], tracks[n, 1], tracks[n, 2] = nearness, depth / np.sqrt(sureness), np.hypot(off_u, off_v)
            if nearness > 0:  # then nearness takes up whatever lies along its own direction
                a, b, c = a - pull_u**2 / sureness, b - pull_u * pull_v / sureness, c - pull_v**2 / sureness
            # The first rounds are lenient, since every corner misfits a pose that is still wrong.
            weight = 1 / (1 + misfit / (_OUTLIER * (1 + 16 * 0.25**done)))
            by_u[0], by_u[1], by_u[2], by_u[3], by_u[4], by_u[5] = -u * y, z + u * x, -y, held, 0.0, -u * held
            by_v[0], by_v[1], by_v[2], by_v[3], by_v[4], by_v[5] = -z - v * y, v * x, x, 0.0, held, -v * held
            for k in range(6):
                by_u[k] *= fx / depth
                by_v[k] *= fy / depth
            for k in range(6):
                weighted_u, weighted_v = weight * (a * by_u[k] + b * by_v[k]), weight * (b * by_u[k] + c * by_v[k])
                gradient[k] += weighted_u * off_u + weighted_v * off_v
                for m in range(6):
                    normal[k, m] += weighted_u * by_u[m] + weighted_v * by_v[m]
        if done < _ROUNDS:
            change += _solved(normal, gradient)
            turn, step = _turned(rotation, change[:3]), step_m + change[3:]
            # Pictures hold no scale, so the step keeps the estimator's length.
            step *= np.sqrt(((step_m**2).sum() + step_error_m**2) / ((step**2).sum() + step_error_m**2))
    return turn, step, tracks
