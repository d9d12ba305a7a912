"""Seeds 0 to 49 of worlds that no model was trained on: those in the folder that HAZARDS names, and four of our own.

Arguments name the worlds to fly, in place of all.
"""

import os
import sys
from pathlib import Path

from tables import header, row

from synfly.flights.campaign import fly_campaign, summary
from synfly_sim import Style, World
from synfly_sim.course import Course

RUNS = 50
TIGHT = ("doors", "orchard", "standing_person")  # flown at 1.5 m/s
FOLDERS = [Path(__file__).with_name("hazards"), *map(Path, filter(None, [os.environ.get("HAZARDS")]))]


def outcomes(course, model):
    return "{goals} / {crashes} / {stuck} / {timeouts}".format(**summary(fly_campaign(course, model, RUNS).verdicts))


header("world", "cap, m/s", "`range`: goal / crash / stuck / time-out")
for path in (path for folder in FOLDERS for path in sorted(folder.glob("*.yaml"))):
    if sys.argv[1:] and path.stem not in sys.argv[1:]:
        continue
    cap_mps = 1.5 if path.stem in TIGHT else 3.5
    for style in (Style.RANDOMISED, Style.CRUDE) if path.stem == "two_tone_wall" else (Style.RANDOMISED,):
        name = path.stem + ", crude" * (style is Style.CRUDE)
        row(name, cap_mps, outcomes(Course(World.load(path), 0, style, cap_mps), "range"))
