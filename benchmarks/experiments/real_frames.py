"""The shipped model on real frames: the two sets with depth, and the hallway flight. It needs SYNFLY_DATA."""

import os
import tempfile
from pathlib import Path

from hallway import write_hallway_bag
from tables import PAPER, SCORE_COLUMNS, header, row, score_cells

from synfly.replay.outputs import outputs_in
from synfly.replay.run import Request, replay

DATA = Path(os.environ["SYNFLY_DATA"])


def replayed(source):
    with tempfile.TemporaryDirectory() as folder, outputs_in(Path(folder)) as outputs:
        return replay(Request(source, ["collision", PAPER]), outputs).summary()["models"]


header("frames", "predictor", *SCORE_COLUMNS)
for name in ("hololens_office", "cmu_lab_floor"):
    ours, paper = (model["scores"] for model in replayed(DATA / "rgbd" / name))
    for predictor, scores in {
        "ours": ours["model"],
        "paper": paper["model"],
        "image-blind": ours["image_blind"],
    }.items():
        row(name, predictor, *score_cells(scores))
with tempfile.TemporaryDirectory() as bag:
    print(
        "\nmononav_hallway, seconds in each state:", replayed(write_hallway_bag(DATA, Path(bag)))[0]["seconds_in_state"]
    )
