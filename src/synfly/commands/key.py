"""`synfly key`."""

from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, show
from synfly.commands.sources import Topic
from synfly_core import InputError

_POSES = "Pose labels"


def key(
    footage: Annotated[
        Path, typer.Argument(help="A video, a photo, a folder of photos or a bag, before a coloured screen.")
    ],
    out: Annotated[Path, typer.Option(help="A folder for the cut-outs.")],
    name: Annotated[str, typer.Option(help="The drone's class. `distractor` is pasted and never labelled.")] = "drone",
    every: Annotated[int, typer.Option(min=1, help="Key every nth frame.")] = 1,
    tracks: Annotated[
        Path | None, typer.Option(help="Motion capture: a CSV file or a bag.", rich_help_panel=_POSES)
    ] = None,
    offset: Annotated[
        float | None,
        typer.Option(
            help="Seconds from the tracks' start to the video's.",
            show_default="found from the flick",
            rich_help_panel=_POSES,
        ),
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(
            help="Without tracks: the turntable's degrees a second, anticlockwise from above.", rich_help_panel=_POSES
        ),
    ] = None,
    elevation: Annotated[
        float, typer.Option(min=-90, max=90, help="With --rate: the camera's, in degrees.", rich_help_panel=_POSES)
    ] = 0.0,
    image: Topic = "",
    camera_topic: Topic = "",
    turntable_topic: Topic = "",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Cut a drone out of green-screen footage, and label the angle that each frame shows.

    Example: synfly key out/filmed/turntable.mp4 --tracks out/filmed/tracks.csv --out out/cutouts
    """
    import math

    from mav_detector.capture.cutouts import CONTENTS, SHEET
    from mav_detector.capture.pose import TrackedPoses, TurntablePoses, synchronise
    from mav_detector.capture.tracks import read_tracks
    from synfly.datasets.keying import key_footage
    from synfly_core.output import check_output
    from synfly_io.bags import Topics
    from synfly_io.footage import Footage

    if (tracks and rate is not None) or (offset is not None and not tracks):
        raise InputError("poses come from --tracks, with --offset if you know it, or else from --rate")
    if not name or not all(math.isfinite(value or 0) for value in (offset, rate, elevation)):
        raise InputError("--name must not be empty, and --offset, --rate and --elevation must be numbers")
    check_output(out, overwrite, CONTENTS)
    poses: TrackedPoses | TurntablePoses | None = None if rate is None else TurntablePoses(rate, elevation)
    if tracks:
        captured = read_tracks(tracks, (camera_topic, turntable_topic))
        offset = synchronise(Footage(footage, topics=Topics(image)), captured) if offset is None else offset
        poses = TrackedPoses(captured, offset)
    cutouts, skipped = key_footage(Footage(footage, topics=Topics(image)), out, name, every, poses, overwrite)
    doubtful = [str(out / cutout.file) for cutout in cutouts if cutout.doubt]
    result = {
        "cutouts": [str(out / cutout.file) for cutout in cutouts],
        "doubtful": doubtful,
        "skipped": skipped,
        "offset_s": offset,
    }
    lines = [f"the video starts {offset:.3f} s into the tracks"] if tracks else []
    lines += [f"{count:,} frames skipped: {why}" for why, count in skipped.items()]
    lines += [f"{len(cutouts):,} cut-outs in {out}, {len(doubtful):,} of them doubtful: look at {out / SHEET}"]
    show(result | {"contact_sheet": str(out / SHEET)}, as_json, "\n".join(lines))
