"""The lists of a TUM RGB-D folder."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from synfly_core import Array, InputError
from synfly_core.frames import CAMERA_FROM_OPTICAL, nearest_rotation, rigid, rotation_from_quaternion

COLOUR_LIST, DEPTH_LIST, POSE_LIST = "rgb.txt", "depth.txt", "groundtruth.txt"
UNITS_PER_M = 5000
_PAIRED_S, _LONGEST_POSE_GAP_S = 0.02, 0.12


class Row(NamedTuple):
    time_s: float
    colour: Path
    depth: Path | None
    world_from_camera: Array | None  # 4x4, in a world whose z is up


def is_tum(folder: Path) -> bool:
    return (folder / COLOUR_LIST).is_file()


def read_lists(folder: Path, notes: list[str]) -> list[Row]:
    colour, depth, poses = (_lines(folder / name) for name in (COLOUR_LIST, DEPTH_LIST, POSE_LIST))
    upright = _upright_poses(folder / POSE_LIST, [rest for _, rest in poses], notes)
    depth_s, pose_s = (np.array([time_s for time_s, _ in lines]) for lines in (depth, poses))
    rows = []
    for time_s, name in colour:
        at_depth = _nearest(depth_s, time_s)
        depth_file = None if at_depth is None else _inside(folder, depth[at_depth][1])
        rows.append(Row(time_s, _inside(folder, name), depth_file, _pose_at(pose_s, upright, time_s)))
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


def _pose_at(times_s: Array, poses: list[Array], time_s: float) -> Array | None:
    """Between its neighbours, since a few milliseconds of motion is much of a frame's parallax."""
    after = int(np.searchsorted(times_s, time_s))
    if 0 < after < len(poses) and (gap_s := times_s[after] - times_s[after - 1]) <= _LONGEST_POSE_GAP_S:
        share = (time_s - times_s[after - 1]) / gap_s
        mixed = (1 - share) * poses[after - 1] + share * poses[after]
        return rigid(nearest_rotation(mixed[:3, :3]), mixed[:3, 3])
    nearest = _nearest(times_s, time_s)
    return None if nearest is None else poses[nearest]


def _inside(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


def _upright_poses(path: Path, poses: list[str], notes: list[str]) -> list[Array]:
    """TUM's world has z up, but others have y up or down. So up is where the camera's top points most."""
    rotations, positions_m = [], []
    for pose in poses:
        try:
            east, north, height, x, y, z, w = map(float, pose.split())
        except ValueError as error:
            raise InputError(f"{path}: a pose is tx ty tz qx qy qz qw, not {pose[:60]!r}") from error
        if not abs(math.hypot(x, y, z, w) - 1) < 0.05:
            raise InputError(f"{path}: {pose[:60]!r} does not end in a unit quaternion")
        if not math.isfinite(east + north + height):
            raise InputError(f"{path}: {pose[:60]!r} holds NaN or infinity")
        positions_m.append(np.array([east, north, height]))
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
    notes.append(f"The camera's pose comes from {POSE_LIST}, with {'+' if top[axis] > 0 else '-'}{'xyz'[axis]} as up.")
    turn = np.array([forward, np.cross(up, forward), up])
    return [rigid(turn @ rotation, turn @ place_m) for rotation, place_m in zip(rotations, positions_m, strict=True)]
