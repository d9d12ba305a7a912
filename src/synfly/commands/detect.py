"""`synfly detect`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from synfly.commands.options import Json, Overwrite, Threshold, positive, show
from synfly.commands.sources import CameraFile, Topic

_LISTED = 20


def detect(
    source: Annotated[Path, typer.Argument(help="A picture, a folder of pictures, a video or a bag.")],
    model: Annotated[str | None, typer.Option(help="A detector's file.", show_default="mav_detector")] = None,
    threshold: Threshold = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for detections.json, and the pictures or a video with boxes.")
    ] = None,
    camera: CameraFile = None,
    width: Annotated[
        float | None,
        typer.Option(
            max=20, callback=positive, help="Of the drones, in metres: with a calibration, this gives their range."
        ),
    ] = None,
    image: Topic = "",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find drones in images, a video or a bag.

    Example: synfly detect my_photos --out out/found
    """
    from mav_detector import Detector
    from mav_detector.spotter import Spotter, SpotterSettings
    from synfly.replay.detecting import CONTENTS, RESULTS, detect_in
    from synfly_core import Camera, InputError
    from synfly_core.output import whole_output
    from synfly_io.bags import Topics
    from synfly_io.footage import Footage

    footage = Footage(source, Camera.load(camera) if camera else None, Topics(image, depth="none"))
    if width and not footage.camera:
        raise InputError(f"{source} has no calibration, and a range needs one: pass --camera FILE")
    spotter = Spotter(
        Detector.load(model, "auto"), SpotterSettings(detection_threshold=threshold or 0, drone_width_m=width or 0)
    )
    with whole_output(out, overwrite, CONTENTS) if out else nullcontext() as folder:
        result: dict[str, Any] = {"frames": list(detect_in(footage, spotter, folder)), "skipped": footage.skipped}
        if folder:
            (folder / RESULTS).write_text(json.dumps(result), encoding="utf-8")
    found = [(frame["source"], item) for frame in result["frames"] for item in frame["detections"]]
    line = "{}: {label} {score:.2f} at {:.0f}, {:.0f} to {:.0f}, {:.0f}"
    lines = [line.format(name, *item["box_xyxy"], **item) for name, item in found[:_LISTED]]
    lines += ["... --json lists them all"] * (len(found) > _LISTED)
    lines += [
        f"{len(found):,} detections in {len(result['frames']):,} frames; {footage.skipped:,} skipped"
        + (f"; results in {out}" if out else "")
    ]
    show(result, as_json, "\n".join(lines))
