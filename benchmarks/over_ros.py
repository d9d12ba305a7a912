"""From an image's publication to its answer's arrival, over ROS at 30 Hz, beside a plain node."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from rivals import export, paper_network
from scenes import photograph
from tables import header, row
from timing import SIZES, percentiles

from synfly_core import Camera
from synfly_core.processes import child, python
from synfly_ros.harness.local_graph import isolate, private_arguments
from synfly_sim import Style, World

HERE, ROUNDS, SECONDS = Path(__file__).parent, 2, 8
ANSWERS = {"plain": "cmd_accel", "avoid": "cmd_accel", "detect": "mav_poses", "segment": "segmentation"}
# The nodes, of which the first is timed, and whether they and the camera have the shipped Fast DDS profile.
PAIR = [(("plain",), False), (("avoid",), True)]
MORE = [(("plain",), True), (("avoid",), False), (("avoid", "detect"), True), (("detect",), True), (("segment",), True)]
CASES = {("QVGA", "raw"): PAIR, ("VGA", "raw"): PAIR + MORE, ("1080p", "raw"): PAIR}
CASES |= {("VGA", "jpeg"): PAIR, ("1080p", "jpeg"): PAIR}


def measure(folder, form, nodes, profiled):
    environment = {name: value for name, value in os.environ.items() if profiled or "PROFILES_FILE" not in name}
    arguments = [*private_arguments(), "--log-level", "error"]
    commands = {"plain": [sys.executable, HERE / "plain_node.py", folder / "paper.onnx"]}
    with ExitStack() as stack:
        timed, *_ = (
            stack.enter_context(
                child([*commands.get(node, python("synfly", "node", node)), *arguments], env=environment)
            )
            for node in nodes
        )
        feeder = [HERE / "feeder.py", folder / "frames.npy", form, SECONDS, timed.pid, ANSWERS[nodes[0]], *arguments]
        return json.loads(subprocess.check_output([sys.executable, *map(str, feeder)], env=environment))


def main():
    isolate()
    header("frames", "node", "transport", "p50 / p99, ms", "answered", "CPU, of a core", "peak, MB")
    with tempfile.TemporaryDirectory() as name:
        export(paper_network("wide"), (folder := Path(name)) / "paper.onnx")
        for (size, form), rivals in CASES.items():
            camera, forest = Camera.from_fov(*SIZES[size], 90), World.load("forest")
            frames = [photograph(forest, camera, style=Style.RANDOMISED, seed=seed)[0] for seed in range(4)]
            np.save(folder / "frames.npy", frames)
            rounds = [[measure(folder, form, *rival) for rival in rivals] for _ in range(ROUNDS)]
            for (nodes, profiled), runs in zip(rivals, zip(*rounds, strict=True), strict=True):
                taken_ms = np.concatenate([run["ms"] for run in runs])
                row(
                    f"{size} {form}",
                    " beside ".join(nodes),
                    "profile" if profiled else "default",
                    percentiles(taken_ms, 1),
                    f"{len(taken_ms) / sum(run['sent'] for run in runs):.0%}",
                    f"{np.mean([run['cpu'] for run in runs]):.1%}",
                    f"{max(run['mb'] for run in runs):.0f}",
                )


if __name__ == "__main__":
    main()
