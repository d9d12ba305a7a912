"""`synfly replay`."""

from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from synfly.commands.options import Json, Overwrite, Seed, show
from synfly.commands.score_tables import scores_table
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
from synfly_core.numbers import numbers
from synfly_core.output import whole_output

Limit = Annotated[
    float | None, typer.Option(min=0, max=1, rich_help_panel="Limits on the in-view scores: a miss exits 1")
]


def replay(
    bag: Annotated[Path, typer.Argument(help="A bag; or a data set, TUM RGB-D folder, video or image folder.")],
    camera: CameraFile = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the report.", show_default="a new replay-N")] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="A model file. Repeat it to compare.", show_default="range")
    ] = None,
    use_depth: Annotated[
        bool, typer.Option("--use-depth", help="Give the depth to the stack. Otherwise it is only the truth.")
    ] = False,
    detector: Annotated[
        str, typer.Option(help="Marks drones in the pictured frames. `none` does without.")
    ] = "mav_detector",
    speed: Annotated[float, typer.Option(min=0, max=20, help="In m/s, where there is no odometry.")] = 2.0,
    goal: Annotated[str, typer.Option(metavar="X,Y", help="In place of the bag's, in the odometry's frame.")] = "",
    params_file: ParamsFile = None,
    depth_camera: DepthCamera = None,
    depth_pose: DepthPose = "",
    depth_offset: DepthOffset = None,
    image: Topic = "",
    camera_info: Topic = "",
    odometry: Topic = "",
    depth: Topic = "",
    depth_info: Topic = "",
    imu: Topic = "",
    goal_pose: Topic = "",
    journal: Topic = "",
    max_false_safe: Limit = None,
    min_pass_rate: Limit = None,
    min_auroc: Limit = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Run the stack on a recording, and write report.html, frames.csv and outputs.mcap. It needs no ROS.

    Example: synfly replay my_bag --out out/site
    """
    from synfly.replay import run
    from synfly.replay.outputs import BAG, TABLE, outputs_in
    from synfly.replay.report import write_report
    from synfly.reports.pages import PAGE
    from synfly_io.bags import Topics

    parameters, calibration = avoid_parameters(params_file, camera)
    request = run.Request(
        bag,
        model or [],
        Topics(image, camera_info, depth, depth_info, odometry, goal_pose, imu=imu, journal=journal),
        calibration,
        depth_options(depth_camera, depth_pose, depth_offset),
        parameters | ({"use_depth": True} if use_depth else {}),
        speed,
        numbers("--goal", goal, "X,Y") if goal else None,
        seed,
        None if detector == "none" else detector,
    )
    out = out or next(path for number in count(1) if not (path := Path(f"replay-{number}")).exists())
    with whole_output(out, overwrite, (PAGE, TABLE, BAG)) as folder:
        with outputs_in(folder) as outputs:
            result = run.replay(request, outputs)
        summary = result.summary()
        write_report(result, summary, folder)
    limits = {"false_safe_rate": max_false_safe, "pass_rate": min_pass_rate, "auroc": min_auroc}
    summary |= {"report": str(out / PAGE), "missed_limits": _missed(summary["models"], limits)}
    show(summary, as_json, _text(summary))
    if summary["missed_limits"]:
        raise typer.Exit(1)


def _missed(models: list[dict[str, Any]], limits: dict[str, float | None]) -> list[str]:
    """A score that the recording cannot give misses its limit."""
    missed = []
    for model in models:
        scores = model["scores"]["model"]["in_view"] if model["scores"] else {}
        for name, limit in limits.items():
            score = scores.get(name)
            if limit is not None and (
                score is None or not (score <= limit if name == "false_safe_rate" else score >= limit)
            ):
                found = "could not be measured" if score is None else f"is {score:.4f}"
                missed.append(f"{model['model']}: {name} {found}, and its limit is {limit:g}")
    return missed


def _text(summary: dict[str, Any]) -> str:
    lines = [f"{summary['frames']:,} frames, {summary['skipped']:,} messages skipped", *summary["notes"]]
    for model in summary["models"]:
        scored = f"{model['labelled_frames']:,} frames scored"
        states = ", ".join(f"{mode} {seconds:.1f} s" for mode, seconds in model["seconds_in_state"].items())
        lines.append(f"{model['model']}: {states or scored}")
        if model["recorded_commands"]:
            lines.append(
                "{same} of {compared} commands are the same as those recorded".format(**model["recorded_commands"])
            )
        if model["scores"]:
            lines.append(scores_table("collision", model["scores"]))
    return "\n".join([*lines, *summary["missed_limits"], f"report: {summary['report']}"])
