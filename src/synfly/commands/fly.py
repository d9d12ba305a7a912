"""`synfly fly`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from synfly.commands.options import (
    Json,
    Overwrite,
    Processes,
    Ray,
    Seed,
    Site,
    parse_resolution,
    positive,
    require_ros,
    show,
)
from synfly_core import InputError
from synfly_core.output import check_output, whole_output
from synfly_core.style import Style

_LISTED_RUNS = 20


def fly(
    world: Annotated[
        str, typer.Option(help="forest, warehouse, courtyard, a YAML file, or for Gazebo an SDF file.")
    ] = "forest",
    seed: Seed = 0,
    runs: Annotated[int, typer.Option(min=1, max=10**6, help="How many seeds to fly, from --seed on.")] = 1,
    speed: Annotated[float, typer.Option(min=0.5, callback=positive, help="The speed cap, m/s.")] = 3.5,
    length: Annotated[
        float | None, typer.Option(callback=positive, help="Of the course, m.", show_default="the world's")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="A model file, `fast` above 3.5 m/s, `oracle` or `blind`.", show_default="range"),
    ] = None,
    depth: Annotated[bool, typer.Option("--depth", help="Carry a depth camera too, with noise and holes.")] = False,
    drift: Annotated[
        float,
        typer.Option(min=0, max=0.1, help="Let the estimator drift by this share of the way flown, such as 0.02."),
    ] = 0.0,
    style: Annotated[Style, typer.Option(help="How the world looks.")] = Style.RANDOMISED,
    resolution: Annotated[
        str, typer.Option(help="Of the vehicle's camera.", show_default="128x96, or 320x240 to follow")
    ] = "",
    follow: Annotated[
        float | None,
        typer.Option(
            metavar="METRES", max=20, callback=positive, help="Follow another drone this far behind, by the detector."
        ),
    ] = None,
    ros: Annotated[bool, typer.Option("--ros", help="Fly in real time through the sim and avoid nodes.")] = False,
    gazebo: Annotated[bool, typer.Option("--gazebo", help="Fly in Gazebo, through avoid and autopilot.")] = False,
    window: Annotated[bool, typer.Option("--window", help="Show Gazebo's window.")] = False,
    site: Site = None,
    start: Annotated[str, typer.Option(metavar="X,Y,Z", help="In an SDF world.")] = "",
    goal: Annotated[str, typer.Option(metavar="X,Y", help="In an SDF world.")] = "",
    out: Annotated[Path | None, typer.Option(help="A folder for report.html and junit.xml.")] = None,
    record: Annotated[Path | None, typer.Option(help="A folder for a bag of one run, with depth.")] = None,
    min_success: Annotated[
        float | None, typer.Option(max=1, callback=positive, help="Exit 1 below this share of goals.")
    ] = None,
    processes: Processes = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fly simulated courses by the camera alone.

    Example: synfly fly --world warehouse --runs 10 --out out/warehouse
    """
    from synfly.flights.campaign import Engine, fly_campaign, summary
    from synfly.reports.flight_report import CONTENTS, write_report
    from synfly.reports.pages import PAGE
    from synfly_core import Camera
    from synfly_io.bags.writer import CONTENTS as BAG
    from synfly_io.bags.writer import BagWriter
    from synfly_sim.course import Course, load_world
    from synfly_sim.gazebo.server import find_gazebo

    rules, own_world = load_world(world, length, start, goal)
    camera = Camera.from_fov(*parse_resolution(resolution or ("320x240" if follow else "128x96")), 90)
    course = Course(
        rules, seed, style, speed, camera, own_world=own_world, site=site, follow_m=follow, use_depth=depth, drift=drift
    )
    if (own_world or window or site is not None) and not gazebo:
        raise InputError(f"{'an SDF world' if own_world else '--window' if window else '--site'} needs --gazebo")
    if follow and (ros or gazebo or record or depth):
        raise InputError("--follow flies in one process, without --ros, --gazebo, --record or --depth")
    if depth and model == "oracle":
        raise InputError("the oracle has the true depth, so --depth is not for it")
    if gazebo:
        find_gazebo()
    if ros or gazebo:
        require_ros()
    if out:
        check_output(out, overwrite, CONTENTS)
    engine = Engine.GAZEBO if gazebo else Engine.ROS if ros else Engine.IN_PROCESS
    if record and (runs > 1 or ray):
        raise InputError("--record takes one run on this computer: choose it with --seed")
    if record and out and out.resolve() in (record.resolve(), *record.resolve().parents):
        raise InputError("--record needs a folder outside --out")
    with ExitStack() as stack:
        bag = (
            stack.enter_context(BagWriter(stack.enter_context(whole_output(record, overwrite, BAG))))
            if record
            else None
        )
        campaign = fly_campaign(course, model, runs, engine, out is not None, ray or processes, window, bag)
    result: dict[str, Any] = summary(campaign.verdicts) | {"runs": [vars(verdict) for verdict in campaign.verdicts]}
    if out:
        with whole_output(out, overwrite, CONTENTS) as folder:
            write_report(campaign, folder)
        result["report"] = str(out / PAGE)
    show(result, as_json, _text(result))
    if min_success and result["success_rate"] < min_success:
        raise typer.Exit(1)


def _text(result: dict[str, Any]) -> str:
    runs = result["runs"]
    listed = runs if len(runs) <= _LISTED_RUNS else [run for run in runs if run["outcome"] != "goal"][:_LISTED_RUNS]
    lines = [
        "seed {seed}: {outcome} after {distance_m:.1f} m, at a mean of {mean_speed_mps:.2f} m/s".format(**run)
        + (
            ", {mean_gap_m:.1f} m behind a leader in view for {leader_in_view:.0%}".format(**run)
            if "mean_gap_m" in run
            else ""
        )
        + ("; braked for " + ", ".join(run["faults"]) if run["faults"] else "")
        for run in listed
    ]
    if len(runs) > 1:
        speed = f", at a mean of {result['mean_speed_mps']:.2f} m/s" if result["goals"] else ""
        failures = "{crashes} crashed, {stuck} found no way, {timeouts} timed out".format(**result)
        lines.append(f"{result['goals']} of {len(runs)} reached the goal{speed}; {failures}")
    if "report" in result:
        lines.append(f"report: {result['report']}")
    return "\n".join(lines)
