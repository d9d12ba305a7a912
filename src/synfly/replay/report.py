"""Writes a replay as one HTML page that needs nothing else."""

from pathlib import Path
from typing import Any

from genesis_perception.collision.overlay import DROP_M
from synfly.replay.record import ModelRecord, Row, Snapshot
from synfly.replay.run import Replay
from synfly.reports.pages import PAGE, picture_of, write_page

_MOST_CHANGES = 20_000


def write_report(result: Replay, summary: dict[str, Any], folder: Path) -> None:
    models = [_model(record, len(result.records)) for record in result.records]
    write_page(
        folder / PAGE, "replay.html", name=result.source.resolve().name, summary=summary, models=models, drop_m=DROP_M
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
    return [round(row.time_s, 3), reason, None if row.speed_mps is None else round(row.speed_mps, 2), row.passed]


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
    }
