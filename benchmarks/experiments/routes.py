"""Seeds 0 to 49 of worlds that need a route, by colour and with depth. Arguments name the worlds, in place of all."""

import sys
from pathlib import Path

from tables import header, row

from synfly.flights.campaign import fly_campaign, summary
from synfly_sim import World
from synfly_sim.course import Course

RUNS = 50


def outcomes(world, use_depth):
    total = summary(fly_campaign(Course(world, use_depth=use_depth), "range", RUNS).verdicts)
    return "{goals} / {crashes} / {stuck} / {timeouts}".format(**total)


header("world", "by colour: goal / crash / stuck / time-out", "with depth")
for path in sorted(Path(__file__).with_name("routes").glob("*.yaml")):
    if path.stem in (sys.argv[1:] or [path.stem]):
        row(path.stem, *(outcomes(World.load(path), use_depth) for use_depth in (False, True)))
