"""The map, the route and the choice on each frame of a flight, beside plain A*; and their memory over 10 km."""

import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from numba import njit
from tables import header, row
from timing import percentiles

from synfly.flights.flight import Flight
from synfly_flight import events
from synfly_flight.mapping import search
from synfly_flight.mapping.grid import CUBES
from synfly_flight.mapping.local_map import FRESH_FOR
from synfly_sim import World
from synfly_sim.course import Course

ROUTES = Path(__file__).with_name("experiments") / "routes"
WORLDS = {"forest": "forest", "warehouse": "warehouse"}
WORLDS |= {name: ROUTES / f"{name}.yaml" for name in ("dead_end", "flat")}
BASELINE_EVERY = 10  # frames
PLAIN_EXPAND, PLAIN_SEARCH = njit(search._expand.py_func, fastmath=True), search.Search()


def plain_a_star_ms(navigator, state, errand):
    """The same compiled search, but with no strides and no greed, and run to its end."""
    with patch.multiple(search, _expand=PLAIN_EXPAND, _GREED=1.0, CLEAR=-1):
        began = time.perf_counter()
        PLAIN_SEARCH.start(np.append(state.position_m[:2], errand.altitude_m), errand, np.zeros((0, 3)))
        PLAIN_SEARCH.go_on(navigator.map.grid, navigator.map.age - FRESH_FOR, CUBES)
        return 1000 * (time.perf_counter() - began)


def flown(world, seed):
    """The flight, what its navigator was given, and the milliseconds of each frame for us and for plain A*."""
    flight, given, ours_ms, plain_ms = Flight(Course(World.load(world), seed), "range"), [], [], []
    navigator, step, take = flight.stack.navigator, flight.stack.navigator.step, flight.stack.take

    def timed_step(picture, query, state, errand):
        began = time.perf_counter()
        guidance = step(picture, query, state, errand)
        ours_ms.append(1000 * (time.perf_counter() - began))
        given.append((picture, query, state, errand))
        if errand and len(given) % BASELINE_EVERY == 0:
            plain_ms.append(plain_a_star_ms(navigator, state, errand))
        return guidance

    def timed_take(event):
        began = time.perf_counter()
        answer = take(event)
        if isinstance(event, events.FrameSeen) and event.sight.guidance:
            ours_ms[-1] += 1000 * (time.perf_counter() - began)
        return answer

    with patch.object(navigator, "step", timed_step), patch.object(flight.stack, "take", timed_take):
        flight.run()
    return flight, given, ours_ms, plain_ms


def memory_over_ten_kilometres(navigator, given):
    """One forest's pictures again and again, each time farther on."""
    lap_m, lap_s = given[-1][2].position_m - given[0][2].position_m, given[-1][2].time_s
    errand, marks_km = replace(given[-1][3], goal_m=np.array([1e5, 0, 1.5])), [0.1, 1, 10]
    header("flown, km", "memory, MB")
    for lap in count(1):
        for picture, query, state, _ in given:
            pose = query.observation.world_from_camera.copy()
            pose[:2, 3] += lap * lap_m[:2]
            state = replace(state, time_s=state.time_s + lap * lap_s, position_m=pose[:3, 3])
            seen = replace(query.observation, time_s=state.time_s, world_from_camera=pose)
            navigator.step(picture, replace(query, observation=seen), state, errand)
        if lap * lap_m[0] > 1000 * marks_km[0]:
            row(marks_km.pop(0), f"{psutil.Process().memory_info().rss / 1e6:.1f}")
        if not marks_km:
            return


forest, pictures, _, _ = flown("forest", 0)  # which also compiles the baseline
header("world", "map, route and choice: p50 / p99, ms", "plain A* alone: p50 / p99, ms")
for name, world in WORLDS.items():
    flights = [flown(world, seed)[2:] for seed in range(3)]
    row(name, *(percentiles(np.concatenate(taken_ms)) for taken_ms in zip(*flights, strict=True)))
memory_over_ten_kilometres(forest.stack.navigator, pictures)
