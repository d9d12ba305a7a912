"""`synfly import`."""

from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, Overwrite, show
from synfly.commands.sources import (
    CameraFile,
    DepthCamera,
    DepthOffset,
    DepthPose,
    FieldOfView,
    ParamsFile,
    Topic,
    depth_options,
    mounted_camera,
)

_WIDEST_PX, _WIDTH_PX = 1920, 320  # small drones would not survive the second


def import_(
    source: Annotated[
        Path,
        typer.Argument(
            help="A bag, a video, a folder of images, a TUM RGB-D folder, a COCO file, or images/ beside masks/."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The data set's folder.")],
    camera: CameraFile = None,
    fov: FieldOfView = 90.0,
    width: Annotated[
        int | None,
        typer.Option(
            min=16, max=_WIDEST_PX, help="Wider frames are shrunk to this.", show_default="320, or 1920 with boxes"
        ),
    ] = None,
    classes: Annotated[
        str,
        typer.Option(
            metavar="NAME,NAME", help="Of the masks' ids, from 0.", show_default="classes.txt, or background,drone"
        ),
    ] = "",
    params_file: ParamsFile = None,
    depth_camera: DepthCamera = None,
    depth_pose: DepthPose = "",
    depth_offset: DepthOffset = None,
    image: Topic = "",
    camera_info: Topic = "",
    odometry: Topic = "",
    depth: Topic = "",
    depth_info: Topic = "",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Turn a recording into a data set. Its depth, boxes or masks become the labels.

    Example: synfly import my_bag --out out/site_data
    """
    from synfly_io.bags import Topics
    from synfly_io.footage import Footage
    from synfly_io.importing import import_footage

    calibration, vehicle = mounted_camera(params_file, camera)
    topics = Topics(image, camera_info, depth, depth_info, odometry)
    names = [name.strip() for name in classes.split(",")] if classes else None
    options = depth_options(depth_camera, depth_pose, depth_offset)
    footage = Footage(source, calibration, topics, options, vehicle, names, vehicle.rectified)
    frames = len(
        import_footage(footage, out, width or (_WIDEST_PX if footage.has_boxes else _WIDTH_PX), overwrite, fov)
    )
    about = {
        "has_depth": footage.has_depth,
        "calibrated": footage.camera is not None,
        "classes": footage.classes,
        "notes": footage.notes,
    }
    kind = "with depth" if footage.has_depth else "without depth" if footage.camera else "without depth or calibration"
    if footage.classes:
        kind = f"with {'masks' if footage.has_masks else 'boxes'} of {', '.join(footage.classes)}"
    text = "\n".join([*footage.notes, f"{frames:,} frames {kind} in {out}; {footage.skipped:,} skipped"])
    show({"frames": frames, "skipped": footage.skipped, "dataset": str(out), **about}, as_json, text)
