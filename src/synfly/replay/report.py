"""Writes a replay as one HTML page that needs nothing else."""

from pathlib import Path
from typing import Any

import numpy as np

from genesis_perception.collision.overlay import DEPTH_SCALE_M, DROP_M, depth_colours
from genesis_perception.collision.ranging.picture import SHARES
from synfly.replay.record import ModelRecord, Row, Snapshot
from synfly.replay.run import Replay
from synfly.reports.pages import PAGE, jpeg_text, picture_of, write_page

_MOST_CHANGES = 20_000
_RANGE_WIDTH_PX = 128


def write_report(result: Replay, summary: dict[str, Any], folder: Path) -> None:
    models = [_model(record, len(result.records)) for record in result.records]
    write_page(
        folder / PAGE,
        "replay.html",
        name=result.source.resolve().name,
        summary=summary,
        models=models,
        drop_m=DROP_M,
        scale=[(depth_m, depth_colours(np.array([[depth_m]])).tobytes().hex()) for depth_m in DEPTH_SCALE_M],
    )


def _model(record: ModelRecord, shared_by: int) -> dict[str, Any]:
    """The timeline is thinned but keeps the changes of reason, so it shows the reason that held at any time."""
    rows = sorted({*record.timeline.items, *record.changes[: _MOST_CHANGES // shared_by]}, key=lambda row: row.time_s)
    snapshots = [
        *record.pictures.items,
        *record.onsets[: len(record.onsets) // shared_by + 1],
        *(item[2] for item in record.worst),
    ]
    reasons = {
        reason: index for index, reason in enumerate(dict.fromkeys((row.mode, row.reason[:200]) for row in rows))
    }
    return {
        "name": record.name,
        "grid": record.perception.settings.primitives.max_acceleration_mps2,
        "reasons": list(reasons),
        "rows": [_row(row, reasons[row.mode, row.reason[:200]]) for row in rows],
        "pictures": [
            _picture(record, snapshot) for _, snapshot in sorted({item.time_s: item for item in snapshots}.items())
        ],
        "curves": record.tally.curves() if record.labelled else None,
    }


def _row(row: Row, reason: int) -> list[Any]:
    speed, altitude = (None if figure is None else round(figure, 2) for figure in (row.speed_mps, row.altitude_m))
    return [round(row.time_s, 3), reason, speed, row.passed, altitude]


def _picture(record: ModelRecord, snapshot: Snapshot) -> dict[str, Any]:
    drawn = picture_of(
        snapshot.query,
        record.perception.settings.primitives,
        snapshot.probabilities,
        snapshot.commanded_mps2,
        snapshot.drones,
    )
    return drawn | {
        "time": round(snapshot.time_s, 3),
        "labels": None if snapshot.labels is None else "".join(map(str, snapshot.labels)),
        "ranges": _ranges(snapshot),
        "local_map": jpeg_text(snapshot.map_view.drawn()) if snapshot.map_view else None,
    }


def _ranges(snapshot: Snapshot) -> dict[str, str]:
    """Pictures of depth, by the name of their place on the page."""
    depths_m = {} if snapshot.true_m is None else {"truth": snapshot.true_m}
    if picture := snapshot.picture:
        camera = snapshot.query.observation.camera.at_width(_RANGE_WIDTH_PX)
        size = camera.width, camera.height
        depths_m |= {"near": picture.in_source(SHARES[0], size), "likely": picture.in_source(SHARES[1], size)}
    return {name: jpeg_text(depth_colours(depth_m)) for name, depth_m in depths_m.items()}
