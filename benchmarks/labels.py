"""`label_primitives` beside a k-d tree built once a frame, on forest and warehouse depth."""

from functools import partial

import numpy as np
from plain_labels import plain_labels
from scenes import photograph
from timing import milliseconds

from motion_primitives import Primitives, label_primitives
from motion_primitives.grid import sample_states
from synfly_core import Camera
from synfly_sim import World

print(
    "| depth | states | k-d tree, ms | ours, ms | times faster | labels that differ | blocked called free |\n|"
    + "---|" * 7
)
for width, count, frames in ((64, 64, 12), (160, 64, 12), (640, 64, 2)):
    camera, totals, found = Camera.from_fov(width, width * 3 // 4, 88), np.zeros(2), []
    for seed in range(frames):
        depth = photograph(World.load(("forest", "warehouse")[seed % 2]), camera, seed=seed)[1]
        arguments = (depth, camera, *sample_states(np.random.default_rng(seed), count, 3.5, Primitives()))
        rivals = {"tree": partial(plain_labels, *arguments), "ours": partial(label_primitives, *arguments)}
        totals += [np.median(taken) / frames for taken in milliseconds(rivals, 1, 3).values()]
        found.append([run() for run in rivals.values()])
    truth, ours = np.swapaxes(found, 0, 1)
    print(
        f"| {camera.width}×{camera.height} | {count} | {totals[0]:.0f} | {totals[1]:.2f} | {totals[0] / totals[1]:.0f} "
        f"| {(truth != ours).mean():.2%} | {(ours[truth == 1] == 0).mean():.3%} |"
    )
