"""Things that are filmed as the drones are, and are none: else a detector could learn the look of a cut-out alone."""

import numpy as np

from synfly_core.frames import rotation_from_rpy
from synfly_sim.turntable.kit import Kit
from synfly_sim.turntable.mesh import Mesh
from synfly_sim.turntable.multirotors import Rng, paint


def bird(rng: Rng) -> Mesh:
    kit, colour, flap, span = Kit(), paint(rng, 0.3), rng.uniform(-0.7, 1.0), rng.uniform(0.45, 0.9)
    kit.add("ball", (0, 0, 0), (0.9, 0.26, 0.26), colour)
    kit.add("ball", (0.45, 0, 0.05), (0.3, 0.15, 0.15), colour)
    kit.add("ball", (-0.5, 0, 0), (0.45, 0.25, 0.04), colour)
    wrist_angle = flap - rng.uniform(0, 0.8)
    for side in (-1, 1):
        wrist = span * np.array([0.15, side * np.cos(flap), np.sin(flap)])
        tip = wrist + span * np.array([-0.45, side * np.cos(wrist_angle), np.sin(wrist_angle)])
        kit.rod(-0.3 * wrist, 1.25 * wrist, 0.4, colour, "ball", 0.2)
        kit.rod(1.3 * wrist - 0.3 * tip, tip, 0.3, colour, "ball", 0.2)
    return kit.mesh(1.0)


def aeroplane(rng: Rng) -> Mesh:
    kit, colour, sweep, span = Kit(), paint(rng, 0.85), rng.uniform(0, 0.6), rng.uniform(0.9, 1.3)
    kit.add("pebble", (0, 0, 0), (2.2, 0.22, 0.24), colour)
    kit.rod((-0.75, 0, 0), (-1.1, 0, 0.48), 0.04, colour if rng.random() < 0.5 else paint(rng, 0), "box", 6)
    for side in (-1, 1):
        kit.rod((0.15, 0, -0.05), (0.15 - sweep, side * span, 0.06), 0.26, colour, "box", 0.12)
        kit.rod((-0.9, 0, 0.05), (-0.95 - sweep / 3, side * 0.4, 0.08), 0.15, colour, "box", 0.15)
        kit.add("pebble", (0.2, side * 0.35, -0.13), (0.3, 0.13, 0.13), paint(rng, 0.6))
    return kit.mesh(1.0)


def furniture(rng: Rng) -> Mesh:
    """Tables, chairs, tripods, lamps and carts."""
    kit, colour, size = Kit(), paint(rng, 0.25), rng.uniform(0.2, 1.2, 3)
    top, legs, splay = size * (1, 1, rng.uniform(0.05, 0.7)), int(rng.choice([1, 3, 4, 4])), rng.uniform(0.4, 0.7)
    kit.add(str(rng.choice(["box", "box", "drum", "pebble"])), (0, 0, 0), top, paint(rng, 0.3))
    drop, thickness = rng.uniform(0.4, 1.8), rng.uniform(0.03, 0.09)
    for angle in (np.arange(legs) + 0.5) * 2 * np.pi / legs:
        outward = np.array([np.cos(angle), np.sin(angle), 0]) * size * (legs > 1)
        kit.rod(0.4 * outward, splay * outward - (0, 0, drop), thickness, colour)
    if rng.random() < 0.5:
        kit.add("box", (size[0] / 2, 0, 0.45), (0.06, size[1], 0.7), colour)
    return kit.mesh(1.0)


def car(rng: Rng) -> Mesh:
    kit, colour, dark, tall = Kit(), paint(rng, 0.35), np.full(3, 0.05), rng.uniform(0.45, 0.9)
    kit.add("pebble", (0, 0, 0.6), (4.3, 1.8, 0.8), colour)
    kit.add("pebble", (-0.3, 0, 0.85 + tall / 3), (rng.uniform(2.2, 3.2), 1.6, 1.3 * tall), dark + rng.uniform(0, 0.2))
    kit.add("box", (-0.3, 0, 0.85 + tall), (1.7, 1.3, 0.06), colour)
    for end in (-1, 1):
        for side in (-1, 1):
            kit.rod((1.3 * end, 0.7 * side, 0.32), (1.3 * end, 0.92 * side, 0.32), 0.64, dark)
            kit.add("ball", (2.05 * end, 0.6 * side, 0.72), (0.2, 0.35, 0.2), paint(rng, 0.7))
    return kit.mesh(1.0)


def junk(rng: Rng) -> Mesh:
    kit, light_share = Kit(), rng.uniform(0, 0.5)
    for _ in range(rng.integers(2, 14)):
        size = rng.uniform(0.1, 0.8, 3) if rng.random() < 0.7 else (0.05, 0.05, rng.uniform(0.4, 1.6))
        turn = rotation_from_rpy(*rng.uniform(0, 7, 3) * (rng.random() < 0.5))
        kit.add(
            str(rng.choice(["box", "ball", "drum", "pebble", "ring"])),
            rng.normal(0, 0.22, 3),
            size,
            paint(rng, light_share),
            turn,
        )
    return kit.mesh(1.0)


DISTRACTORS = {"bird": bird, "aeroplane": aeroplane, "furniture": furniture, "car": car, "junk": junk}
