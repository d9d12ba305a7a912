"""The range models' flights, from seed 0. Arguments name the parts to fly, in place of all."""

import sys
from collections import Counter

from tables import FLIGHT_COLUMNS, flight_cells, header, row

from synfly.flights.campaign import Engine, fly_campaign
from synfly_sim import World
from synfly_sim.course import Course


def worlds():
    for world in ("forest", "warehouse", "courtyard"):
        yield world, fly_campaign(Course(World.load(world)), "range", 100)


def heights():
    for height_m in (0.5, 10):
        forest = World.load("forest").model_copy(update={"flying_height_m": height_m})
        yield f"forest, {height_m:g} m up", fly_campaign(Course(forest), "range", 20)


def depth():
    yield "warehouse, with depth", fly_campaign(Course(World.load("warehouse"), use_depth=True), "range", 20)


def fast():
    yield (
        "forest, 200 m, `fast` at 10 m/s",
        fly_campaign(Course(World.load("forest", 200), 0, speed_cap_mps=10), "fast", 20),
    )


def gazebo():
    yield "forest, in Gazebo", fly_campaign(Course(World.load("forest")), "range", 20, Engine.GAZEBO, workers=2)


if __name__ == "__main__":
    header("world", *FLIGHT_COLUMNS, "faults")
    for part in (worlds, heights, depth, fast, gazebo):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            for name, campaign in part():
                faults = Counter(fault for verdict in campaign.verdicts for fault in verdict.faults)
                listed = ", ".join(f"`{fault}` in {count}" for fault, count in faults.items())
                row(name, *flight_cells(campaign.verdicts), listed or "none")
