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
    ParamsFile,
    Topic,
    avoid_parameters,
    depth_options,
)
from synfly_core.yaml_file import validated


def import_(
    source: Annotated[Path, typer.Argument(help="A bag, a video, a folder of images or a TUM RGB-D folder.")],
    out: Annotated[Path, typer.Option(help="The data set's folder.")],
    camera: CameraFile = None,
    width: Annotated[int, typer.Option(min=16, max=1920, help="Wider frames are shrunk to this.")] = 320,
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
    """Turn a recording into a data set. Where it has depth, that gives the labels.

    Example: synfly import my_bag --out out/site_data
    """
    from genesis_perception.message_avoider import AvoiderSettings
    from synfly_io.bags import Topics
    from synfly_io.footage import Footage
    from synfly_io.importing import import_footage

    parameters, calibration = avoid_parameters(params_file, camera)
    mount = validated(AvoiderSettings, parameters, "parameter").body_from_camera
    topics = Topics(image, camera_info, depth, depth_info, odometry)
    footage = Footage(source, calibration, topics, depth_options(depth_camera, depth_pose, depth_offset), mount)
    frames = len(import_footage(footage, out, width, overwrite))
    about = {"has_depth": footage.has_depth, "calibrated": footage.camera is not None, "notes": footage.notes}
    kind = "with depth" if footage.has_depth else "without depth" if footage.camera else "without depth or calibration"
    text = "\n".join([*footage.notes, f"{frames:,} frames {kind} in {out}; {footage.skipped:,} skipped"])
    show({"frames": frames, "skipped": footage.skipped, "dataset": str(out), **about}, as_json, text)
