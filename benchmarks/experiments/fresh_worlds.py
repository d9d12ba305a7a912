"""Seeds 0 to 99 of ten worlds that were written after the pilot's tuning. Arguments choose among them."""

import sys
from pathlib import Path

from tables import header, outcomes_cell, row

from synfly_sim import World
from synfly_sim.course import Course

header("world", "goal / crash / stuck / time-out")
for path in sorted(Path(__file__).with_name("fresh").glob("*.yaml")):
    if path.stem in (sys.argv[1:] or [path.stem]):
        row(path.stem, outcomes_cell(Course(World.load(path)), 100))
