"""Seeds 0 to 19 in Gazebo, through avoid, autopilot and the stand-in controller, two at a time."""

from tables import FLIGHT_COLUMNS, OURS, flight_cells, header, row

from synfly.flights.campaign import Engine, fly_campaign
from synfly_sim import World
from synfly_sim.course import Course

header("world", "model", *FLIGHT_COLUMNS)
for world in ("forest", "warehouse"):
    for name, model in {"ours": OURS, "blind": "blind"}.items():
        row(
            world,
            name,
            *flight_cells(fly_campaign(Course(World.load(world)), model, 20, Engine.GAZEBO, workers=2).verdicts),
        )
