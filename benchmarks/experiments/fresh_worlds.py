"""Seeds 0 to 99 of ten worlds that were written after the pilot's tuning. Arguments choose among them."""

import sys
from pathlib import Path

from tables import header, row

from synfly.flights.campaign import fly_campaign, summary
from synfly_sim import World
from synfly_sim.course import Course

header("world", "goal", "crash", "stuck", "time-out")
for path in sorted(Path(__file__).with_name("fresh").glob("*.yaml")):
    if path.stem in (sys.argv[1:] or [path.stem]):
        total = summary(fly_campaign(Course(World.load(path)), "range", 100).verdicts)
        row(path.stem, *(total[outcome] for outcome in ("goals", "crashes", "stuck", "timeouts")))
