"""Flights in the built-in simulator: seeds 0 to 99 of each world, and then many more of the forest."""

from tables import FLIGHT_COLUMNS, OURS, PAPER, flight_cells, header, row

from synfly.flights.campaign import fly_campaign
from synfly_sim import Style, World
from synfly_sim.course import Course

header("world", "model", *FLIGHT_COLUMNS)
for world in ("forest", "warehouse", "courtyard"):
    for name, model in {"oracle": "oracle", "ours": OURS, "paper": PAPER, "blind": "blind"}.items():
        row(world, name, *flight_cells(fly_campaign(Course(World.load(world)), model, 100).verdicts))
row(
    "forest, unseen looks",
    "ours",
    *flight_cells(fly_campaign(Course(World.load("forest"), style=Style.UNSEEN), OURS, 100).verdicts),
)
row(
    "forest, 200 m, seeds from 100",
    "ours",
    *flight_cells(fly_campaign(Course(World.load("forest", 200), 100), OURS, 250).verdicts),
)
