"""Solids as one textured OBJ mesh. Gazebo would stretch a texture over each of its own shapes, and draw each apart."""

from functools import cache

import numpy as np

from synfly_core import Array
from synfly_sim.scene import BOX, CYLINDER, Solids

_SIDES, _RINGS = 12, 6


@cache
def _unit(shape: int) -> tuple[Array, Array]:
    """Corners (quads, 4, 3), anticlockwise from outside, and their normals."""
    if shape == BOX:
        face = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)], float)
        faces = np.array([np.roll(side, axis, 1) for axis in range(3) for side in (face, -face[::-1])])
        return faces, np.broadcast_to(faces.mean(1, keepdims=True), faces.shape)
    # A profile of radius, height, and the normal's two parts, is spun around z.
    rises = np.linspace(-np.pi / 2, np.pi / 2, _RINGS + 1)
    profile = np.stack([np.cos(rises), np.sin(rises)] * 2, -1)
    if shape == CYLINDER:
        profile = np.array([(0, -1, 0, -1), (1, -1, 1, 0), (1, 1, 1, 0), (0, 1, 0, 1)], float)
    turns = np.linspace(0, 2 * np.pi, _SIDES + 1)[:, None]
    points, normals = (
        np.stack(np.broadcast_arrays(np.cos(turns) * radius, np.sin(turns) * radius, height), -1)
        for radius, height in (profile.T[:2], profile.T[2:])
    )
    quads = (
        np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], 2).reshape(-1, 4, 3)
        for grid in (points, normals)
    )
    return next(quads), next(quads)


def outlines(solids: Solids) -> list[Array]:
    """Each solid's vertices (n, 3) in the world."""
    return [
        centre + (_unit(int(shape))[0].reshape(-1, 3) * half) @ axes.T
        for shape, _, centre, half, axes in zip(*solids, strict=True)
    ]


def obj_text(solids: Solids, tile_m: float) -> str:
    """The middle of the texture lies at the middle of the first solid."""
    rows = []
    for number, (shape, _, centre, half, axes) in enumerate(zip(*solids, strict=True)):
        corners, normals = _unit(int(shape))
        local = corners * half
        # Each quad takes its texture along the axis that it faces most.
        facing = np.abs(normals.mean(1)).argmax(-1)
        plane = np.array([(1, 2), (0, 2), (0, 1)])[facing][:, None]
        texture = np.take_along_axis(local, plane, -1) / tile_m + 0.5 + 0.37 * number
        rows.append(np.concatenate([centre + local @ axes.T, normals @ axes.T, texture], -1).reshape(-1, 8))
    vertices = np.concatenate(rows).tolist()
    lines = ["v {:.3f} {:.3f} {:.3f}\nvn {:.3f} {:.3f} {:.3f}\nvt {:.3f} {:.3f}".format(*vertex) for vertex in vertices]
    for first in range(1, len(vertices), 4):
        lines += [
            "f " + " ".join(f"{first + k}/{first + k}/{first + k}" for k in half) for half in ((0, 1, 2), (0, 2, 3))
        ]
    return "\n".join(lines) + "\n"
