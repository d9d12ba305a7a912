"""Short random motions of a camera through a scene, as a drone, a hand or a car would carry it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from synfly_core import Array, InputError
from synfly_core.frames import rotation_from_rpy, yaw_rotation
from synfly_sim.scene import Scene, limited_area

HEIGHTS_M = (0.35, 10.0)
_FRAME_RATES_HZ = (10, 15, 20, 30, 60)
_LEAST_CLEARANCE_M = 0.25

Rng = np.random.Generator


@dataclass(frozen=True)
class CameraPath:
    """Its times run up to 0. Each of its six coordinates (x, y, z, roll, pitch, yaw) is a line plus a sway."""

    times_s: Array
    end: Array
    rate: Array
    sway: Array
    sway_radps: Array
    sway_phase_rad: Array

    def pose(self, time_s: float) -> tuple[Array, Array]:
        """The position, and `world_from_camera`."""
        swayed = np.sin(self.sway_radps * time_s + self.sway_phase_rad) - np.sin(self.sway_phase_rad)
        coordinates = self.end + self.rate * time_s + self.sway * swayed
        return coordinates[:3], rotation_from_rpy(*coordinates[3:])

    def turn_rate_radps(self, time_s: float) -> Array:
        """About the world's axes."""
        step_s = 1e-3
        turn = self.pose(time_s + step_s)[1] @ self.pose(time_s)[1].T
        return np.asarray(np.array([turn[2, 1], turn[0, 2], turn[1, 0]]) / step_s)


def free_path(scene: Scene, frames: int, rng: Rng, fast: bool = False) -> CameraPath:
    """A path that touches nothing. Most end facing something at their own height."""
    area = limited_area(scene.corners_m, scene.world.view_within_m)
    needs_a_view = rng.random() < 0.75  # or most clips in a small room would stare at a wall
    least_m, most_m = scene.world.view_clearance_m or (0.0, math.inf)
    for attempt in range(2000):
        path = _placed(scene, area, _motion(frames, rng, fast), rng)
        if needs_a_view and attempt < 100 and not _has_a_view(scene, path):
            continue
        if (path.end[:2] < area[0]).any() or (path.end[:2] > area[1]).any():
            continue
        if attempt < 1000 and not least_m <= scene.clearance_m(path.end[:3]) <= most_m:
            continue
        if all(_is_free(scene.at(time_s), path.pose(time_s)[0]) for time_s in path.times_s[::-1]):
            return path
    raise InputError(f"the world '{scene.world.name}' has no free space to film in")


def _has_a_view(scene: Scene, path: CameraPath) -> bool:
    position_m, world_from_camera = path.pose(0.0)
    return all(scene.clearance_m(position_m + step_m * world_from_camera[:, 0]) > 0.2 for step_m in (0.5, 0.9, 1.3))


def _is_free(scene: Scene, position_m: Array) -> bool:
    inside = (scene.corners_m[0] < position_m[:2]).all() and (position_m[:2] < scene.corners_m[1]).all()
    return (inside or not scene.world.room_height_m) and scene.clearance_m(position_m) > _LEAST_CLEARANCE_M


def _motion(frames: int, rng: Rng, fast: bool) -> CameraPath:
    """It ends at the origin, and looks along x."""
    end, rate, sway = np.zeros((3, 6))
    sway_radps = rng.uniform(1.0, 4.0, 6)
    sway[3:] = rng.random() * rng.uniform(0, 0.14, 3)
    end[3:5] = rng.normal(0, 0.07, 2)
    kind = rng.choice(["cruise", "hover", "carried"], p=[0.9, 0.1, 0.0] if fast else [0.52, 0.26, 0.22])
    if kind == "cruise":
        speed_mps = rng.uniform(4, 12) if rng.random() < (0.8 if fast else 0.12) else rng.uniform(0.4, 4)
        slip_rad = rng.normal(0, 0.12)
        rate[:2] = speed_mps * math.cos(slip_rad), speed_mps * math.sin(slip_rad)
        sway[:3] = rng.uniform(0, 0.3, 3) * (rng.random(3) < (0.3, 0.45, 0.3))
        sway_radps[:2] *= 0.7
        sway[3:5] *= 1 + 2 * fast  # it banks harder
        rate[5] = rng.normal(0, 0.2) * rng.random()
        step_s = rng.uniform(0.25, 0.55) / min(speed_mps, 4.0)
    elif kind == "hover":
        rate[0] = max(rng.uniform(-0.5, 0.5), 0.0)
        sway[:3] = rng.uniform(0, 0.05, 3) + rng.uniform(0, 0.25, 3) * (rng.random(3) < (0.2, 0.5, 0.8))
        rate[5] = rng.normal(0, 0.5) * (rng.random() < 0.35)
        step_s = rng.uniform(0.15, 0.5)
    else:
        bearing_rad, speed_mps = rng.normal(0, 0.9), rng.uniform(0.2, 1.2)
        rate[:2] = speed_mps * math.cos(bearing_rad), speed_mps * math.sin(bearing_rad)
        sway[:3] = rng.uniform(0, 0.08, 3)
        end[4] = rng.uniform(-0.15, 0.55)
        rate[5] = rng.normal(0, 0.25)
        step_s = rng.uniform(0.07, 0.25) / speed_mps
    # Frames come at a camera's rate, and a clip keeps only those that are far enough apart to teach something.
    period_s = 1 / rng.choice(_FRAME_RATES_HZ)
    gaps_s = period_s * np.maximum(np.rint(step_s * rng.uniform(0.7, 1.3, frames) / period_s), 1)
    times_s = gaps_s.cumsum() - gaps_s.sum()
    return CameraPath(times_s, end, rate, sway, sway_radps, rng.uniform(0, math.tau, 6))


def _height_m(scene: Scene, rng: Rng) -> float:
    ceiling_m = scene.world.room_height_m[0] - 0.3 if scene.world.room_height_m else math.inf
    share = rng.random()
    if share < 0.13:
        return rng.uniform(HEIGHTS_M[0], 0.9)
    if share < 0.26:
        return min(2.0 * (HEIGHTS_M[1] / 2.0) ** rng.random(), ceiling_m)
    return min(scene.world.flying_height_m + rng.uniform(-0.6, 0.5), ceiling_m)


def _to_meet(mover_m: Array, mover_mps: Array, own_mps: Array, rng: Rng) -> tuple[Array, float]:
    """A place and a yaw from which the camera would nearly meet the mover a little later, and has it in view."""
    for yaw_rad in rng.uniform(-math.pi, math.pi, 20):
        closing_mps = yaw_rotation(yaw_rad) @ own_mps - mover_mps
        ahead_mps, left_mps, _ = closing_mps @ yaw_rotation(yaw_rad)
        if abs(left_mps) < 0.85 * ahead_mps:
            break
    meets_s = rng.uniform(0.4, 3.2)
    return (mover_m - meets_s * closing_mps)[:2] + rng.normal(0, 0.15 + 0.1 * meets_s, 2), float(yaw_rad)


def _placed(scene: Scene, area: Array, motion: CameraPath, rng: Rng) -> CameraPath:
    solids, height_m, rate = scene.solids, _height_m(scene, rng), motion.rate.copy()
    place_m, yaw_rad = np.asarray(rng.uniform(*area)), rng.uniform(*np.radians(scene.world.view_yaw_deg))
    reach_m = (np.abs(solids.world_from_solid[:, 2]) * solids.half_m).sum(1)
    level_with = np.abs(solids.centre_m[:, 2] - height_m) < reach_m + 0.3
    movers = level_with & scene.velocities_mps.any(1)
    # Going along with a thing that moves leaves it no parallax, which is what has to be learnt.
    pacing = movers.any() and rate[0] > 1.0 and rng.random() < 0.55
    if scene.world.view_meets and movers.any():
        mover = rng.choice(np.flatnonzero(movers))
        place_m, yaw_rad = _to_meet(solids.centre_m[mover], scene.velocities_mps[mover], rate[:3], rng)
    elif level_with.any() and (pacing or rng.random() < 0.65):
        weights = (movers if pacing else level_with) * solids.half_m.max(1).clip(0.2, 6.0)
        target = rng.choice(len(weights), p=weights / weights.sum())
        spot_m = solids.centre_m[target] + solids.world_from_solid[target] @ (
            solids.half_m[target] * rng.uniform(-1, 1, 3)
        )
        if pacing:
            x, y, _ = scene.velocities_mps[target]
            yaw_rad = math.atan2(y, x)
            rate[:2] *= np.clip(math.hypot(x, y) * rng.uniform(0.8, 1.4) / rate[0], 0.6, 1.6)
        elif rng.random() < 0.4:  # square on, as people fly at walls, doors and fences
            yaw_rad = math.pi / 2 * round(yaw_rad / (math.pi / 2)) + rng.normal(0, 0.06)
        bearing_rad = yaw_rad + rng.normal(0, 0.3)
        distance_m = 0.5 + rng.random() ** 1.3 * (4.0 + rate[0])
        place_m = spot_m[:2] - distance_m * np.array([math.cos(bearing_rad), math.sin(bearing_rad)])
    rate[:3] = yaw_rotation(yaw_rad) @ rate[:3]
    return replace(motion, end=motion.end + np.array([*place_m, height_m, 0, 0, yaw_rad]), rate=rate)
