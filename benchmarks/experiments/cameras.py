"""The one shipped model behind other lenses and mounts, on forest seeds 0 to 99."""

from tables import FLIGHT_COLUMNS, OURS, flight_cells, header, row

from synfly.flights.campaign import fly_campaign
from synfly_core import Camera
from synfly_core.vehicle import Vehicle
from synfly_sim import World
from synfly_sim.course import Course

CAMERAS = {
    "60° lens": {"camera": Camera.from_fov(96, 72, 60)},
    "150° fisheye": {"camera": Camera.from_fov(168, 94, 150, fisheye=True)},
    "grey": {"grey": True},
    "pitched 20° down": {"vehicle": Vehicle(camera_rpy_deg=(0, 20, 0))},
    "pitched 20° up": {"vehicle": Vehicle(camera_rpy_deg=(0, -20, 0))},
}

header("camera", *FLIGHT_COLUMNS)
for name, change in CAMERAS.items():
    row(name, *flight_cells(fly_campaign(Course(World.load("forest"), **change), OURS, 100).verdicts))
