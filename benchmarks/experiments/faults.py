"""Forest seeds 0 to 299, each with three faults of random kind, time and length."""

from tables import FLIGHT_COLUMNS, OURS, flight_cells, header, row

from synfly.flights.faulty_flight import FaultyFlight, random_outages
from synfly.jobs.parallel import run_jobs
from synfly_sim import World
from synfly_sim.course import Course


def fly(seed):
    return FaultyFlight(Course(World.load("forest"), seed), OURS, random_outages(seed)).run()


verdicts = list(run_jobs("flying", fly, range(300), None))
header(*FLIGHT_COLUMNS)
row(*flight_cells(verdicts))
print("\nfailed seeds:", [verdict.seed for verdict in verdicts if verdict.outcome != "goal"])
