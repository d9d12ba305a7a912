"""How long and how smooth the routes are, on seeds 0 to 9. Arguments name the worlds, in place of all."""

import math
import os
import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from tables import header, row

from synfly.flights.flight import Flight
from synfly.jobs.parallel import run_jobs
from synfly_sim import World
from synfly_sim.course import Course
from synfly_sim.referee import GOAL_M
from synfly_sim.simulator import STEP_S

CELL_M, RADIUS_M, RUNS = 0.2, 0.2, 10
STEPS = [step for step in product(range(-2, 3), repeat=2) if math.gcd(*step) == 1]
STOPPED_MPS, UNDER_WAY_MPS, IN_THE_OPEN_M = 0.25, 0.6, 2.0
ROUTES, HAZARDS = Path(__file__).with_name("routes"), Path(os.environ.get("HAZARDS", "no such folder"))
WORLDS = {name: name for name in ("forest", "warehouse", "courtyard")}
WORLDS |= {name: ROUTES / f"{name}.yaml" for name in ("dead_end", "switchback", "flat")}
WORLDS |= {name: HAZARDS / f"{name}.yaml" for name in ("beam", "doors", "orchard") if HAZARDS.is_dir()}


def shortest_m(scene):
    """A lower bound: the way in plan through every place where the vehicle fits at some height."""
    roof_m = max(scene.world.room_height_m or [6.7])
    heights_m = [scene.start_m[2], *np.arange(0.4, roof_m - RADIUS_M, 0.3)]
    axes = [np.arange(low // CELL_M, high // CELL_M) * CELL_M for low, high in scene.corners_m.T]
    places_m = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
    fits = [
        any(scene.clearance_m(np.array([x, y, z])) > RADIUS_M for z in heights_m) for x, y in places_m.reshape(-1, 2)
    ]
    numbers = np.where(fits, np.arange(len(fits)), -1).reshape(places_m.shape[:2])
    padded, edges = np.pad(numbers, 2, constant_values=-1), []
    for step in STEPS:
        others = np.roll(padded, step, (0, 1))[2:-2, 2:-2]
        both = (numbers >= 0) & (others >= 0)
        edges.append((np.full(both.sum(), CELL_M * math.hypot(*step)), numbers[both], others[both]))
    lengths_m, *ends = map(np.concatenate, zip(*edges, strict=True))
    start, goal = (np.linalg.norm(places_m - end_m[:2], axis=2).argmin() for end_m in (scene.start_m, scene.goal_m))
    return dijkstra(coo_array((lengths_m, tuple(ends)), (len(fits),) * 2), indices=start)[goal] - GOAL_M


def figures(world, seed):
    flight, states = Flight(Course(world, seed), "range"), []
    while not flight.simulator.referee.verdict:
        flight.step()
        states.append(flight.simulator.truth)
    verdict, scene = flight.simulator.referee.verdict, flight.simulator.scene
    if verdict.outcome != "goal":
        return None
    jerks_mps3 = np.linalg.norm(np.diff([state.acceleration_world_mps2 for state in states], axis=0), axis=1) / STEP_S
    stops, under_way = 0, False
    for state in states:
        if under_way and state.speed_mps < STOPPED_MPS:
            stops += scene.solids.distances_m(state.position_m).min() > IN_THE_OPEN_M
        under_way = state.speed_mps > (STOPPED_MPS if under_way else UNDER_WAY_MPS)
    return verdict.distance_m / shortest_m(scene), math.sqrt(np.mean(jerks_mps3**2)), stops


header("world", "arrived", "path over shortest: median", "worst", "jerk, m/s³ RMS", "stops in the open, a flight")
for name, path in WORLDS.items():
    if name in (sys.argv[1:] or [name]):
        flown = run_jobs("flying", partial(figures, World.load(path)), range(RUNS), None)
        ratios, jerks_mps3, stops = np.array([one for one in flown if one]).T
        means = f"{jerks_mps3.mean():.1f}", f"{stops.mean():.1f}"
        row(name, f"{len(ratios)} of {RUNS}", f"{np.median(ratios):.2f}", f"{ratios.max():.2f}", *means)
