"""Writes a campaign as one HTML page that needs nothing else, and as JUnit results."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from genesis_perception.collision.overlay import DROP_M
from synfly.flights.campaign import Campaign, summary
from synfly.flights.flight import stack_for
from synfly.flights.flight_log import Moment
from synfly.reports.pages import PAGE, picture_of, write_page
from synfly_core import Array, Camera
from synfly_core.frames import yaw_rotation
from synfly_flight import FlightStack, Sight
from synfly_sim.scene import BOX, SPHERE, Scene

JUNIT = "junit.xml"
CONTENTS = PAGE, JUNIT


def write_report(campaign: Campaign, folder: Path) -> None:
    course, stack = campaign.course, stack_for(campaign.course, campaign.model)
    replays = {
        seed: {
            "map": _map(replace(course, seed=seed).scene()),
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
        "yaw": round(truth.yaw_rad, 3),
        "speed": round(truth.speed_mps, 2),
        "mode": moment.mode,
        "reason": moment.reason,
    }


def _map(scene: Scene) -> dict[str, Any]:
    """The solids that reach the flying height, cut there."""
    height_m, shapes = scene.start_m[2], []
    for shape, _, centre, half, axes in zip(*scene.solids, strict=True):
        rise_m = height_m - centre[2]
        if abs(rise_m) < np.abs(axes[2]) @ half:
            along_m = 0.0 if shape == SPHERE else np.clip(rise_m / max(axes[2, 2], 0.05), -half[2], half[2])
            size = np.sqrt(max(half[0] ** 2 - rise_m**2, 0)) * np.ones(2) if shape == SPHERE else half[:2]
            turn = np.arctan2(-axes[0, 1], axes[1, 1])
            shapes.append([int(shape == BOX), *_rounded(np.array([*(centre + along_m * axes[:, 2])[:2], *size, turn]))])
    return {"shapes": shapes, "goal": _rounded(scene.goal_m[:2])}


def _rounded(values: Array) -> Any:
    return values.round(2).tolist()
