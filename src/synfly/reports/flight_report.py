"""Writes a campaign as one HTML page that needs nothing else, and as JUnit results."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from genesis_perception.collision.overlay import DROP_M
from synfly.flights.campaign import Campaign, summary
from synfly.flights.flight import stack_for
from synfly.flights.flight_log import Moment
from synfly.reports.pages import PAGE, jpeg_text, picture_of, write_page
from synfly_core import Array, Camera
from synfly_core.frames import yaw_rotation
from synfly_flight import FlightStack, Sight
from synfly_sim.gazebo.meshes import outlines
from synfly_sim.scene import GROUND_CLASS, Scene

JUNIT = "junit.xml"
CONTENTS = PAGE, JUNIT
_BAND_M = 0.25


def write_report(campaign: Campaign, folder: Path) -> None:
    course, stack = campaign.course, stack_for(campaign.course, campaign.model)
    outcomes = {verdict.seed: verdict.outcome for verdict in campaign.verdicts}
    replays = {
        seed: {
            "map": _map(replace(course, seed=seed).scene(), log.moments, outcomes[seed] == "crash"),
            "moments": [_moment(moment, stack, course.camera) for moment in log.moments],
        }
        for seed, log in campaign.logs.items()
        if log.moments
    }
    write_page(
        folder / PAGE,
        "flight.html",
        campaign=campaign,
        summary=summary(campaign.verdicts),
        model=Path(campaign.model or "range").name,
        drop_m=DROP_M,
        replays=replays,
        first=min(replays, key=lambda seed: outcomes[seed] == "goal", default=None),
        settings={
            "cap": course.speed_cap_mps,
            "radius": course.vehicle.vehicle_radius_m,
            "grid": stack.perception.settings.primitives.max_acceleration_mps2,
        },
    )
    write_page(folder / JUNIT, JUNIT, campaign=campaign, summary=summary(campaign.verdicts))


def _moment(moment: Moment, stack: FlightStack, camera: Camera) -> dict[str, Any]:
    truth = moment.truth
    commanded = moment.commanded_world_mps2 @ yaw_rotation(truth.yaw_rad)[:2, :2]
    query = stack.query(Sight(truth.time_s, truth.time_s, truth), moment.image_rgb, camera)
    return picture_of(query, stack.perception.settings.primitives, moment.probabilities, commanded) | {
        "time": round(truth.time_s, 3),
        "place": _rounded(truth.position_m[:2]),
        "height": round(truth.position_m[2], 2),
        "local_map": jpeg_text(moment.map_view.drawn()) if moment.map_view else None,
        "yaw": round(truth.yaw_rad, 3),
        "speed": round(truth.speed_mps, 2),
        "mode": moment.mode,
        "reason": moment.reason,
    }


def _map(scene: Scene, moments: list[Moment], crashed: bool) -> dict[str, Any]:
    """The outline from above of each solid within the heights flown, where it is at time 0, with its velocity."""
    last, heights_m = moments[-1].truth, [moment.truth.position_m[2] for moment in moments]
    lowest_m, highest_m = min(heights_m) - _BAND_M, max(heights_m) + _BAND_M
    distances_m = scene.at(last.time_s).solids.distances_m(last.position_m)
    hit = int(distances_m.argmin()) if crashed and distances_m.min(initial=np.inf) < last.position_m[2] else None
    shapes = [
        {"corners": _rounded(cut), "velocity": _rounded(scene.velocities_mps[index, :2]), "hit": index == hit}
        for index, vertices_m in enumerate(outlines(scene.solids))
        if len(cut := _outline_between(vertices_m, lowest_m, highest_m))
    ]
    name = scene.world.classes[GROUND_CLASS if hit is None else scene.solids.class_id[hit]] if crashed else ""
    return {"shapes": shapes, "goal": _rounded(scene.goal_m[:2]), "hit": name}


def _outline_between(vertices_m: Array, lowest_m: float, highest_m: float) -> Array:
    """The x and y of the corners of the part of a convex solid that lies between two heights. Its faces are quads."""
    starts_m, ends_m = vertices_m, np.roll(vertices_m.reshape(-1, 4, 3), 1, axis=1).reshape(-1, 3)
    parts = [starts_m[(lowest_m <= starts_m[:, 2]) & (starts_m[:, 2] <= highest_m)]]
    for height_m in (lowest_m, highest_m):
        crosses = (starts_m[:, 2] < height_m) != (ends_m[:, 2] < height_m)
        start_m, end_m = starts_m[crosses], ends_m[crosses]
        parts.append(start_m + (end_m - start_m) * ((height_m - start_m[:, 2:]) / (end_m[:, 2:] - start_m[:, 2:])))
    corners_m = np.vstack(parts)[:, :2].astype(np.float32)
    return np.asarray(cv2.convexHull(corners_m)[:, 0], float) if len(corners_m) else corners_m


def _rounded(values: Array) -> Any:
    return values.round(2).tolist()
