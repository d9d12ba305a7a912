"""Finds drones in footage, and writes it again with their boxes."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from mav_detector.drawing import draw_detections
from mav_detector.spotter import Spotter
from synfly_core.progress import progress
from synfly_io.footage import Footage
from synfly_io.pictures import write_picture
from synfly_io.still import Still
from synfly_io.video import video_writer

RESULTS, VIDEO = "detections.json", "annotated.mp4"
CONTENTS = (RESULTS, VIDEO, "annotated-*.jpg")
_TIMED_FRAMES = 8  # that the video's rate is taken from
_APART_S = 1000.0  # photos are this far apart, so no track joins them


def detect_in(footage: Footage, spotter: Spotter, folder: Path | None) -> Iterator[dict[str, Any]]:
    """A record for each frame. Frames with times get track ids, and make a video; photos stay photos."""
    stills = iter(footage)
    first = list(islice(stills, _TIMED_FRAMES))
    with ExitStack() as stack, progress("detecting") as update:
        timed = first[0].time_s is not None
        size = first[0].image_rgb.shape[1], len(first[0].image_rgb)
        add = stack.enter_context(video_writer(folder / VIDEO, *size, _rate_hz(first))) if folder and timed else None
        for index, still in enumerate(chain(first, stills)):
            sightings, _ = spotter.step(
                index * _APART_S if still.time_s is None else still.time_s, still.image_rgb, footage.camera
            )
            found = [sighting.summary() for sighting in sightings]
            record: dict[str, Any] = {"source": still.source, "detections": found}
            if timed:
                record["time_s"] = still.time_s
            for item in () if timed else found:
                del item["track_id"]
                item.pop("velocity_mps", None)
            if folder:
                drawn = draw_detections(
                    still.image_rgb,
                    [item.detection for item in sightings],
                    [item.track_id for item in sightings if timed],
                )
                if add:
                    add(drawn)
                else:
                    record["annotated"] = f"annotated-{index:06d}-{Path(still.source).stem[:100]}.jpg"
                    write_picture(folder / record["annotated"], drawn)
            update(0.0, f"{index + 1:,} frames")
            yield record


def _rate_hz(stills: list[Still]) -> float:
    steps_s = [step for step in np.diff([still.time_s or 0.0 for still in stills]) if step > 0]
    return round(float(np.clip(1 / np.median(steps_s), 1, 240)), 2) if steps_s else 30.0
