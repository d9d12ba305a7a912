"""Forest seeds 0 to 499, each with two pairs of faults of random kind, time and length. An argument names the model."""

import sys

from tables import FLIGHT_COLUMNS, flight_cells, header, row

from synfly.flights.faulty_flight import FaultyFlight, random_outages
from synfly.jobs.parallel import run_jobs
from synfly_sim import World
from synfly_sim.course import Course

MODEL = sys.argv[1] if sys.argv[1:] else "range"


def fly(seed):
    return FaultyFlight(Course(World.load("forest"), seed), MODEL, random_outages(seed)).run()


verdicts = list(run_jobs("flying", fly, range(500), None))
header(*FLIGHT_COLUMNS)
row(*flight_cells(verdicts))
for verdict in verdicts:
    if verdict.outcome == "crash":
        print(f"seed {verdict.seed} crashed under", *(one.breakage.name for one in random_outages(verdict.seed)))
