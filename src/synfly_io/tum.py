"""The lists of a TUM RGB-D folder."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from synfly_core import Array, InputError
from synfly_core.frames import CAMERA_FROM_OPTICAL, rotation_from_quaternion, yaw_of, yaw_rotation

COLOUR_LIST, DEPTH_LIST, POSE_LIST = "rgb.txt", "depth.txt", "groundtruth.txt"
UNITS_PER_M = 5000
_PAIRED_S = 0.02


class Row(NamedTuple):
    colour: Path
    depth: Path | None
    level_from_camera: Array | None


def is_tum(folder: Path) -> bool:
    return (folder / COLOUR_LIST).is_file()


def read_lists(folder: Path, notes: list[str]) -> list[Row]:
    colour, depth, poses = (_lines(folder / name) for name in (COLOUR_LIST, DEPTH_LIST, POSE_LIST))
    tilts = _tilts(folder / POSE_LIST, [rest for _, rest in poses], notes)
    depth_s, pose_s = (np.array([time_s for time_s, _ in lines]) for lines in (depth, poses))
    rows = []
    for time_s, name in colour:
        at_depth, at_pose = _nearest(depth_s, time_s), _nearest(pose_s, time_s)
        depth_file = None if at_depth is None else _inside(folder, depth[at_depth][1])
        rows.append(Row(_inside(folder, name), depth_file, None if at_pose is None else tilts[at_pose]))
    return rows


def _lines(path: Path) -> list[tuple[float, str]]:
    """Each line's time and the rest of it, in order of time."""
    rows = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else (), 1):
        if (text := line.strip()) and not text.startswith("#"):
            match = re.fullmatch(r"(\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)\s+([^\0]+)", text)
            if not match:
                raise InputError(
                    f"{path}, line {number}: expected UTF-8 text that starts with a time, not {text[:40]!r}"
                )
            rows.append((float(match[1]), match[2]))
    return sorted(rows)


def _nearest(times_s: Array, time_s: float) -> int | None:
    after = int(np.searchsorted(times_s, time_s))
    near = [
        index for index in (after - 1, after) if 0 <= index < len(times_s) and abs(times_s[index] - time_s) <= _PAIRED_S
    ]
    return min(near, key=lambda index: abs(times_s[index] - time_s), default=None)


def _inside(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


def _tilts(path: Path, poses: list[str], notes: list[str]) -> list[Array]:
    """TUM's world has z up, but others have y up or down. So up is where the camera's top points most."""
    rotations = []
    for pose in poses:
        try:
            _, _, _, x, y, z, w = map(float, pose.split())
        except ValueError as error:
            raise InputError(f"{path}: a pose is tx ty tz qx qy qz qw, not {pose[:60]!r}") from error
        if not abs(math.hypot(x, y, z, w) - 1) < 0.05:
            raise InputError(f"{path}: {pose[:60]!r} does not end in a unit quaternion")
        rotations.append(rotation_from_quaternion(x, y, z, w) @ CAMERA_FROM_OPTICAL.T)
    if not rotations:
        return []
    # A camera that looks down still keeps its rows level, which rules out the other axes.
    top, side = (
        np.mean([rotation[:, 2] for rotation in rotations], 0),
        np.mean([np.abs(rotation[:, 1]) for rotation in rotations], 0),
    )
    axis = int((np.abs(top) - side).argmax())
    up, forward = np.sign(top[axis]) * np.eye(3)[axis], np.eye(3)[axis - 1]
    notes.append(f"The camera's tilt comes from {POSE_LIST}, with {'+' if top[axis] > 0 else '-'}{'xyz'[axis]} as up.")
    upright = [np.array([forward, np.cross(up, forward), up]) @ rotation for rotation in rotations]
    return [yaw_rotation(-yaw_of(rotation)) @ rotation for rotation in upright]
