"""Seeds 100 to 149 of worlds that no model was trained on: those in the folder that HAZARDS names, and our own.

Arguments name the worlds to fly, in place of all. With `--depth` the vehicle carries a depth camera too.
"""

import os
import sys
from pathlib import Path

from tables import header, outcomes_cell, row

from synfly_sim import Style, World
from synfly_sim.course import Course

FIRST_SEED, RUNS = 100, 50
OTHER_SEEDS = {"walled_in": 150}  # one of its usual seeds was looked into
TIGHT = ("doors", "orchard", "standing_person")  # flown at 1.5 m/s
FOLDERS = [Path(__file__).with_name(name) for name in ("hazards", "routes")]
FOLDERS += map(Path, filter(None, [os.environ.get("HAZARDS")]))
PATHS = {path.stem: path for folder in FOLDERS for path in sorted(folder.glob("*.yaml"))}
USE_DEPTH = "--depth" in sys.argv

header("world", "cap, m/s", "with depth: " * USE_DEPTH + "goal / crash / stuck / time-out")
for name in [word for word in sys.argv[1:] if word != "--depth"] or PATHS:
    cap_mps = 1.5 if name in TIGHT else 3.5
    for style in (Style.RANDOMISED, Style.CRUDE) if name == "two_tone_wall" else (Style.RANDOMISED,):
        course = Course(World.load(PATHS[name]), OTHER_SEEDS.get(name, FIRST_SEED), style, cap_mps, use_depth=USE_DEPTH)
        row(name + ", crude" * (style is Style.CRUDE), cap_mps, outcomes_cell(course, RUNS))
