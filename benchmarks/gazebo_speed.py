"""How near to real time a flight in Gazebo runs, with avoid and autopilot beside it. It is capped at 1."""

import time

from synfly.flights.flight_log import FlightLog
from synfly.flights.ros_flight import fly_over_ros
from synfly_sim import World
from synfly_sim.course import Course


class TimedLog(FlightLog):
    def __init__(self):
        super().__init__()
        self.times = []

    def add(self, moment):
        if moment.mode == "flying":
            self.times.append((moment.truth.time_s, time.monotonic()))


log = TimedLog()
fly_over_ros(Course(World.load("forest")), None, log, gazebo=True)
(first_s, began_s), (last_s, ended_s) = log.times[0], log.times[-1]
print(f"{(last_s - first_s) / (ended_s - began_s):.2f} simulated seconds a second")
