"""Collision scores on scenes never trained on: in training's looks, in the held-back families, and in Gazebo's."""

from pathlib import Path

from tables import OURS, PAPER, QUICK, SCORE_COLUMNS, header, row, score_cells

from genesis_perception import CollisionPredictor
from genesis_perception.collision.card import MODEL_CAMERA
from genesis_perception.collision.scores import score_collision
from synfly.datasets.rendering import render_dataset
from synfly_io import Dataset
from synfly_sim import Style, World

SEED = 1000  # training's data has seed 0
WORLDS = ("forest", "warehouse", "courtyard")


def frames(world, style):
    out = Path("out/scoring") / f"{world}-{style.value if style else 'gazebo'}"
    if not out.exists():
        render_dataset(World.load(world), style, MODEL_CAMERA, 2048 if style else 768, SEED, out)
    return [(frame, MODEL_CAMERA) for frame in Dataset(out)]


header("look", "world", "predictor", *SCORE_COLUMNS)
for look, style in {"training's": Style.RANDOMISED, "unseen": Style.UNSEEN, "Gazebo": None}.items():
    sets = {world: frames(world, style) for world in WORLDS}
    for world in WORLDS if style is Style.UNSEEN else ():
        row(look, world, "ours", *score_cells(score_collision(CollisionPredictor.load(OURS), sets[world])["model"]))
    for name, model in {"ours": OURS, "ours, 3 minutes": QUICK, "paper": PAPER}.items():
        if model != QUICK or style is Style.UNSEEN:
            scores = score_collision(CollisionPredictor.load(model), [item for part in sets.values() for item in part])
            row(look, "all three", name, *score_cells(scores["model"]))
    row(look, "all three", "image-blind", *score_cells(scores["image_blind"]))
