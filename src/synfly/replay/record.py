"""What one model made of a recording: a row for every decision, a few pictures, and the scores."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from genesis_perception.collision.perception import Perception, Query
from genesis_perception.collision.ranging.picture import RangePicture
from genesis_perception.collision.scores import Tally
from mav_detector import Detection
from motion_primitives import BLOCKED
from motion_primitives.grid import PASS_PROBABILITY
from synfly.replay.drone_finder import DroneFinder
from synfly.reports.map_picture import MapView
from synfly_core import Array
from synfly_core.thinning import Thinned
from synfly_io.depth import shrunk
from synfly_io.image_messages import rgb_from_message

_KEPT_WIDTH_PX, _TRUTH_WIDTH_PX = 320, 96
_WORST, _WORST_APART_S = 8, 0.5
_MOST_ONSETS = 60
_SAME_MPS2 = 0.01
_LONGEST_SPAN_S = 1.0


class Row(NamedTuple):
    """A line of frames.csv. A brake that answers no image has no stamp, and no count of primitives."""

    time_s: float  # from the start of the recording
    stamp_s: float | None
    mode: str
    reason: str
    speed_mps: float | None
    acceleration_x_mps2: float | None = None
    acceleration_y_mps2: float | None = None
    passed: int | None = None
    latency_s: float | None = None
    blocked: int | None = None
    false_safe: int | None = None
    difference_mps2: float | None = None  # from the command that the bag recorded
    altitude_m: float | None = None


@dataclass(frozen=True)
class Snapshot:
    time_s: float
    query: Query
    probabilities: Array
    commanded_mps2: Array | None  # in the level frame
    labels: Array | None
    drones: Sequence[Detection] = ()
    message: Any = None  # of the query's image, which may have been decoded small
    picture: RangePicture | None = None
    true_m: Array | None = None
    map_view: MapView | None = None

    def small(self, finder: DroneFinder | None) -> "Snapshot":
        """As it is kept for the report. Drones are looked for in the whole image, which has the pixels to show them."""
        seen = self.query.observation
        whole = seen.image_rgb if self.message is None else rgb_from_message(self.message)
        camera = seen.camera.at_width(min(_KEPT_WIDTH_PX, whole.shape[1]))
        drones = finder.start(whole, camera.width / whole.shape[1]) if finder else ()
        image = cv2.resize(whole, (camera.width, camera.height))
        query = replace(self.query, observation=replace(seen, image_rgb=image, camera=camera, depth_m=None))
        coarse = seen.camera.at_width(_TRUTH_WIDTH_PX)
        true_m = None if self.true_m is None else shrunk(self.true_m, coarse.width, coarse.height)
        return replace(self, query=query, drones=drones, message=None, true_m=true_m)


@dataclass
class ModelRecord:
    name: str
    perception: Perception
    pictures: Thinned[Snapshot]
    write_row: Callable[[str, Row], None]
    finder: DroneFinder | None
    tally: Tally = field(default_factory=Tally)
    onsets: list[Snapshot] = field(default_factory=list)  # the first frame of each brake
    worst: list[tuple[int, float, Snapshot]] = field(default_factory=list)
    timeline: Thinned[Row] = field(default_factory=lambda: Thinned(6000))
    changes: list[Row] = field(default_factory=list)  # wherever the reason changes
    frames: int = 0
    with_depth: int = 0  # of a bag's frames
    too_fast: int = 0  # of those, left out of the scores for being above the model's speeds
    labelled: int = 0
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))  # by mode
    differences: list[float] = field(default_factory=list)
    _last: Row | None = None

    def add(self, row: Row, snapshot: Snapshot | None = None) -> None:
        last = self._last
        if snapshot and snapshot.labels is not None:
            blocked = snapshot.labels == BLOCKED
            wrong = int((blocked & (snapshot.probabilities < PASS_PROBABILITY)).sum())
            row, self.labelled = row._replace(blocked=int(blocked.sum()), false_safe=wrong), self.labelled + 1
            self._rank(wrong, snapshot)
        if snapshot:
            row, self.frames = (
                row._replace(passed=int((snapshot.probabilities < PASS_PROBABILITY).sum())),
                self.frames + 1,
            )
            self.pictures.offer(lambda: snapshot.small(self.finder))
            if row.mode == "braking" and last and last.mode != row.mode and len(self.onsets) < _MOST_ONSETS:
                self.onsets.append(snapshot.small(None))
        if last:
            self.seconds[last.mode] += min(max(row.time_s - last.time_s, 0.0), _LONGEST_SPAN_S)
        if last is None or last.reason.partition(" (")[0] != row.reason.partition(" (")[0]:
            self.changes.append(row)
        if row.difference_mps2 is not None:
            self.differences.append(row.difference_mps2)
        self._last = row
        self.timeline.offer(lambda: row)
        self.write_row(self.name, row)

    def summary(self) -> dict[str, Any]:
        gaps = np.array(self.differences)
        commands = {
            "compared": len(gaps),
            "same": int((gaps < _SAME_MPS2).sum()),
            "max_mps2": float(gaps.max(initial=0)),
        }
        return {
            "model": self.name,
            "frames": self.frames,
            "labelled_frames": self.labelled,
            "too_fast_frames": self.too_fast,
            "scores": self.tally.scores() if self.labelled else None,
            "seconds_in_state": {mode: round(seconds, 2) for mode, seconds in self.seconds.items() if mode},
            "recorded_commands": commands | {"mean_mps2": float(gaps.mean())} if len(gaps) else None,
            "worst_frames": [{"time_s": round(time_s, 3), "false_safe": wrong} for wrong, time_s, _ in self.worst],
            "drones": [
                {
                    "time_s": round(item.time_s, 3),
                    "labels": [drone.label for drone in item.drones],
                    "score": item.drones[0].score,
                }
                for item in self.pictures.items
                if item.drones
            ],
        }

    def _rank(self, wrong: int, snapshot: Snapshot) -> None:
        """Neighbouring frames are one mistake, so only the worst of them is listed."""
        rivals = [item for item in self.worst if math.isclose(item[1], snapshot.time_s, abs_tol=_WORST_APART_S)]
        floor = self.worst[-1][0] if len(self.worst) == _WORST else 0
        if wrong > max([floor, *(item[0] for item in rivals)]):
            others = [item for item in self.worst if all(item is not rival for rival in rivals)]
            self.worst = heapq.nlargest(
                _WORST, [*others, (wrong, snapshot.time_s, snapshot.small(None))], key=lambda item: item[0]
            )
