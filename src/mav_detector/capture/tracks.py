"""Motion-capture tracks of the camera and the turntable, from a CSV file or a bag."""

import csv
import math
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from synfly_core import Array, InputError
from synfly_core.frames import quaternion_from_rotation, rotation_from_quaternion
from synfly_io.bags import Bag, is_bag
from synfly_io.motion_messages import time_of

BODIES = ("camera", "turntable")
_FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")
COLUMNS = ("time", *(f"{body}_{field}" for body in BODIES for field in _FIELDS))
_POSE_TYPES = ("PoseStamped", "TransformStamped", "Odometry", "PoseWithCovarianceStamped")
_UNSEEN = ("", "na", "n/a", "#n/a")
_MOST_TITLE_LINES = 50
_LONGEST_S = 6 * 3600


@dataclass(frozen=True)
class Poses:
    """In a world with z up. The turntable's x is the drone's nose; the camera's own axes do not matter."""

    times_s: Array
    positions_m: Array
    rotations: Array


@dataclass(frozen=True)
class Tracks:
    camera: Poses
    turntable: Poses


def read_tracks(path: Path, topics: tuple[str, str] = ("", "")) -> Tracks:
    """In a bag, each body's topic is the one given, or else the pose topic with that body's name in it."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    rows = _from_bag(Bag(path), topics) if is_bag(path) else _from_csv(path)
    return Tracks(*(_poses(f"{path}: the {body}", own) for body, own in zip(BODIES, rows, strict=True)))


def write_tracks(path: Path, tracks: Tracks) -> None:
    """Both bodies must have the same times."""
    bodies = [
        np.hstack([poses.positions_m, list(map(quaternion_from_rotation, poses.rotations))])
        for poses in (tracks.camera, tracks.turntable)
    ]
    np.savetxt(
        path, np.column_stack([tracks.camera.times_s, *bodies]), "%.6f", ",", header=",".join(COLUMNS), comments=""
    )


def _from_csv(path: Path) -> list[list[list[float]]]:
    """A body that was not seen has empty cells, NaN or N/A. Capture systems write lines above the header."""
    rows: list[list[list[float]]] = [[], []]
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        headers = (
            (number, line)
            for number, line in enumerate(islice(file, _MOST_TITLE_LINES), 1)
            if re.search("camera[ _]q", line, re.I)
        )
        first, header = next(headers, (0, ""))
        delimiter = max(",;\t", key=header.count)
        names = ["_".join(name.strip(' "\r\n').lower().split()) for name in header.split(delimiter)]
        if wrong := [name for name in COLUMNS if names.count(name) != 1]:
            raise InputError(
                f"{path}: needs UTF-8 text with one column '{wrong[0]}': the header is {','.join(COLUMNS)}"
            )
        lines, wanted = csv.reader(file, delimiter=delimiter, skipinitialspace=True), list(map(names.index, COLUMNS))
        try:
            for cells in (cells for cells in lines if "".join(cells).strip() and not cells[0].startswith("#")):
                if len(cells) < len(names) or "".join(cells[len(names) :]).strip():
                    raise ValueError(f"{len(cells)} cells for {len(names)} columns")
                time_s, *values = (_number(cells[k].strip(), delimiter) for k in wanted)
                rows[0].append([time_s, *values[: len(_FIELDS)]])
                rows[1].append([time_s, *values[len(_FIELDS) :]])
        except (csv.Error, ValueError) as error:
            raise InputError(f"{path}, line {first + lines.line_num}: {error}") from error
    return rows


def _number(cell: str, delimiter: str) -> float:
    """Where semicolons part the cells, a comma is the decimal point."""
    return math.nan if cell.lower() in _UNSEEN else float(cell.replace(",", ".") if delimiter == ";" else cell)


def _from_bag(bag: Bag, given: tuple[str, str]) -> list[list[list[float]]]:
    posed = [topic for topic, kind in bag.types.items() if kind.rpartition("/")[2] in _POSE_TYPES]
    rows: dict[str, list[list[float]]] = {}
    for body, chosen in zip(BODIES, given, strict=True):
        found = [
            topic for topic in posed if (topic.lstrip("/") == chosen.lstrip("/") if chosen else body in topic.lower())
        ]
        if len(found) != 1 or found[0] in rows:
            raise InputError(
                f"{bag.path}: name the {body}'s topic with --{body}-topic: "
                f"its pose topics are {', '.join(posed) or 'none'}"
            )
        rows[found[0]] = []
    for topic, recorded_s, message in bag.read(set(rows)):
        place, turn = _pose_of(message)
        rows[topic].append([time_of(message, recorded_s), place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w])
    return list(rows.values())


def _pose_of(message: Any) -> tuple[Any, Any]:
    if hasattr(message, "transform"):
        return message.transform.translation, message.transform.rotation
    pose = getattr(message.pose, "pose", message.pose)
    return pose.position, pose.orientation


def _poses(whose: str, rows: list[list[float]]) -> Poses:
    table = np.reshape([row for row in rows if all(map(math.isfinite, row)) and any(row[4:])], (-1, 1 + len(_FIELDS)))
    table = table[np.unique(table[:, 0], return_index=True)[1]]
    if len(table) < 10:
        raise InputError(f"{whose} has {len(table)} poses, and at least 10 are needed")
    if np.abs(np.linalg.norm(table[:, 4:], axis=1) - 1).max() > 0.05:
        raise InputError(f"{whose}'s qx, qy, qz and qw are not unit quaternions")
    if np.ptp(table[:, 0]) > _LONGEST_S or np.median(np.diff(table[:, 0])) > 0.2:
        raise InputError(
            f"{whose}'s times must be seconds, at 5 Hz or more, and span at most {_LONGEST_S // 3600} hours"
        )
    return Poses(table[:, 0], table[:, 1:4], np.array([rotation_from_quaternion(*row) for row in table[:, 4:]]))
