"""A family of multirotors. A type fixes the build, and a seed its proportions, its paint and its gear.

Lengths are in reaches, from the middle to a motor.
"""

import colorsys
from dataclasses import dataclass

import numpy as np

from synfly_core import Array
from synfly_core.frames import rotation_from_rpy
from synfly_sim.turntable.kit import Kit
from synfly_sim.turntable.mesh import Mesh

Rng = np.random.Generator
_X, _PLUS, _WIDE, _LONG = (45, 135, -135, -45), (0, 90, 180, -90), (58, 140, -140, -58), (36, 144, -144, -36)
_HEXA, _OCTO, _Y = tuple(range(30, 390, 60)), tuple(range(22, 382, 45)), (60, 180, -60)


@dataclass(frozen=True)
class Build:
    width_m: float
    motors_deg: tuple[int, ...]
    body: str  # shell, slab (a folding drone's), plates or dome
    legs: str = ""  # skids, posts, struts or stubs
    gear: tuple[str, ...] = ()
    light_share: float = 0.15  # of those that are white or pale


TYPES = {
    "white_shell": Build(0.59, _X, "shell", "skids", ("gimbal",), 0.85),
    "bare_shell": Build(0.5, _X, "shell", "skids", (), 0.6),
    "guarded_shell": Build(0.62, _X, "shell", "struts", ("guards",), 0.5),
    "folding": Build(0.5, _WIDE, "slab", "stubs", ("nose",), 0.3),
    "mini_folding": Build(0.29, _WIDE, "slab", "", ("nose",), 0.8),
    "long_folding": Build(0.45, _LONG, "slab", "stubs", ("gimbal",), 0.3),
    "raised_arms": Build(0.8, _X, "slab", "posts", ("raised", "gimbal"), 0.4),
    "pusher": Build(0.4, _WIDE, "slab", "", ("under", "antennas")),
    "kit_450": Build(0.66, _X, "plates", "posts", ("painted_arms", "battery")),
    "kit_gps": Build(0.72, _X, "plates", "struts", ("painted_arms", "mast", "battery")),
    "kit_plus": Build(0.65, _PLUS, "plates", "struts", ("battery", "stack")),
    "racer": Build(0.3, _X, "plates", "", ("top_battery", "antennas"), 0.0),
    "freestyle": Build(0.33, _WIDE, "plates", "stubs", ("top_battery", "action_camera"), 0.0),
    "ducted": Build(0.24, _X, "plates", "", ("ducts", "action_camera")),
    "whoop": Build(0.09, _X, "dome", "", ("ducts",), 0.5),
    "nano": Build(0.12, _X, "plates", "stubs", ("top_battery",), 0.0),
    "research": Build(0.42, _X, "plates", "struts", ("stack", "sensor_head", "battery"), 0.0),
    "research_stereo": Build(0.38, _WIDE, "plates", "struts", ("sensor_head", "battery", "antennas"), 0.0),
    "caged": Build(0.45, _X, "plates", "stubs", ("guards", "stack", "battery"), 0.05),
    "tricopter": Build(0.75, _Y, "plates", "posts", ("battery",)),
    "coaxial_y6": Build(0.7, _Y, "dome", "struts", ("coaxial", "gimbal")),
    "coaxial_x8": Build(0.95, _X, "shell", "skids", ("coaxial", "mast")),
    "hexacopter": Build(0.85, _HEXA, "plates", "struts", ("painted_arms", "mast", "battery")),
    "camera_hexa": Build(0.8, _HEXA, "dome", "skids", ("gimbal",)),
    "octocopter": Build(1.35, _OCTO, "dome", "skids", ("gimbal", "mast")),
    "sprayer": Build(1.6, _HEXA, "shell", "skids", ("tank",), 0.5),
}


def paint(rng: Rng, light_share: float) -> Array:
    """Never green, which the screen would take."""
    if rng.random() < light_share:
        return np.full(3, rng.uniform(0.55, 0.95))
    if rng.random() < 0.85:
        return np.full(3, rng.uniform(0.03, 0.26))
    return _bright(rng)


def _bright(rng: Rng) -> Array:
    return np.array(colorsys.hsv_to_rgb(rng.uniform(0.6, 1.12) % 1, rng.uniform(0.5, 1), rng.uniform(0.4, 0.95)))


def multirotor(name: str, rng: Rng) -> Mesh:
    build, kit = TYPES[name], Kit()
    colour, dark = paint(rng, build.light_share), np.full(3, rng.uniform(0.03, 0.14))
    size = _body(kit, build, colour, dark, rng)
    _rotors(kit, build, colour, dark, rng)
    _legs(kit, build, size, colour if rng.random() < 0.5 else dark, rng)
    _gear(kit, build, size, colour, dark, rng)
    return kit.mesh(build.width_m)


def _body(kit: Kit, build: Build, colour: Array, dark: Array, rng: Rng) -> Array:
    shapes = {
        "shell": (0.95, 0.7, 0.4),
        "slab": (1.15, 0.48, 0.38),
        "plates": (0.95, 0.6, 0.25),
        "dome": (0.75, 0.75, 0.4),
    }
    size: Array = np.array(shapes[build.body]) * rng.uniform(0.8, 1.25, 3) * (0.8 if len(build.motors_deg) > 4 else 1)
    if build.body != "plates":
        kit.add("ball" if build.body == "dome" else "pebble", (0, 0, 0), size, colour)
        kit.add("pebble", (0, 0, -0.25 * size[2]), 0.75 * size, colour if rng.random() < 0.6 else dark)
        return size
    for level in (-0.5, 0.5):
        kit.add("box", (0, 0, level * size[2]), (*size[:2], 0.025), dark)
    _electronics(kit, np.zeros(3), size, rng)
    return size


def _electronics(kit: Kit, middle: Array, size: Array, rng: Rng) -> None:
    """Boards, plugs and metal: mostly dark, with a few glints."""
    kit.add("box", middle, 0.75 * size, np.full(3, rng.uniform(0.03, 0.15)))
    for _ in range(rng.integers(8, 22)):
        kit.add(
            "box",
            middle + size * rng.uniform(-0.45, 0.45, 3),
            np.minimum(size, 0.55) * rng.uniform(0.1, 0.5, 3),
            paint(rng, 0.25),
        )


def _rotors(kit: Kit, build: Build, colour: Array, dark: Array, rng: Rng) -> None:
    gear, count = build.gear, len(build.motors_deg)
    across = 2 * np.sin(np.pi / max(count, 4)) * rng.uniform(0.62, 0.9)
    rise = 0.35 if "raised" in gear else rng.uniform(0, 0.16) * (build.body != "plates")
    thickness = rng.uniform(0.14, 0.24) if build.body == "shell" else rng.uniform(0.06, 0.14)
    blade = colour if rng.random() < 0.4 else paint(rng, 0.15)
    blur, blades, front, back = rng.uniform(0.08, 0.45), int(rng.choice([2, 2, 3])), _bright(rng), paint(rng, 0.6)
    shutter = rng.choice(["long", "short", "between"], p=[0.4, 0.25, 0.35])
    for index, angle in enumerate(np.radians(build.motors_deg)):
        motor = np.array(
            [
                np.cos(angle),
                np.sin(angle),
                rise - 0.15 * (build.body == "slab" and np.cos(angle) < 0 and "raised" not in gear),
            ]
        )
        arm = (
            (front if motor[0] > 0 else back) if "painted_arms" in gear else dark if build.body == "plates" else colour
        )
        kit.rod(
            motor * (0.15, 0.15, 0),
            motor,
            thickness,
            arm,
            "drum" if build.body != "plates" else "box",
            rng.uniform(0.6, 0.8),
        )
        for side in (1, -1) if "coaxial" in gear else (-1,) if "under" in gear and index % 3 == 0 else (1,):
            hub = motor + np.array([0, 0, side * 0.16])
            kit.add("drum", (motor + hub) / 2, (0.18, 0.18, 0.17), dark if build.body != "shell" else colour)
            if shutter != "short":
                kit.add("ball", hub, (across, across, 0.05), blade, alpha=blur)
            for turn in rng.uniform(0, 7) + np.arange(blades * (shutter != "long")) * 2 * np.pi / blades:
                axes, wide = rotation_from_rpy(0.3, 0, turn), 0.11 if shutter == "short" else 0.3
                kit.add(
                    "ball",
                    hub + axes[:, 0] * across / 4,
                    (across / 2, wide, 0.025),
                    blade,
                    axes,
                    1.0 if shutter == "short" else 0.55,
                )
        if "ducts" in gear or "guards" in gear:
            kit.add(
                "ring",
                motor + np.array([0, 0, 0.12]),
                (1.12 * across, 1.12 * across, 0.28 if "ducts" in gear else 0.05),
                colour,
            )
        if build.legs in ("posts", "stubs"):
            kit.rod(motor * 0.95, motor - (0, 0, 0.5 + rise if build.legs == "posts" else 0.22), 0.06, arm)


def _legs(kit: Kit, build: Build, size: Array, colour: Array, rng: Rng) -> None:
    drop, spread, thickness = rng.uniform(0.45, 0.9), rng.uniform(0.35, 0.6), rng.uniform(0.04, 0.09)
    for side in (-1, 1) if build.legs in ("skids", "struts") else ():
        for end in (-1, 1):
            kit.rod(
                (0.3 * end * size[0], 0.35 * side * size[1], 0),
                (end * spread * 0.9, side * spread, -drop),
                thickness,
                colour,
            )
        if build.legs == "skids":
            kit.rod((-spread, side * spread, -drop), (spread, side * spread, -drop), thickness, colour)


def _gear(kit: Kit, build: Build, size: Array, colour: Array, dark: Array, rng: Rng) -> None:
    gear, top, bottom, grown = build.gear, size[2] / 2, -size[2] / 2, rng.uniform(0.8, 1.25, 3)
    if "gimbal" in gear:
        kit.rod((0.1, 0, 0), (0.15, 0, bottom - 0.2), 0.08, dark)
        kit.add("pebble", (0.18, 0, bottom - 0.25), 0.28 * grown, dark if rng.random() < 0.6 else colour)
    if "nose" in gear:
        kit.add("pebble", (size[0] / 2, 0, bottom + 0.04), 0.22 * grown, dark)
    if "battery" in gear:
        kit.add("box", (0, 0, bottom - 0.17), (0.85, 0.4, 0.34) * grown, paint(rng, 0.05))
    if "top_battery" in gear:
        kit.add("box", (-0.1, 0, top + 0.15), (0.7, 0.33, 0.3) * grown, paint(rng, 0.3))
    if "tank" in gear:
        kit.add("pebble", (0, 0, bottom - 0.25), 0.55 * grown, paint(rng, 0.9))
    if "action_camera" in gear:
        kit.add("box", (0.35, 0, top + 0.25), (0.25, 0.5, 0.4) * grown, dark, rotation_from_rpy(0, -0.4, 0))
    if "mast" in gear:
        kit.rod((-0.2, 0, 0), (-0.2, 0, top + 0.5 * grown[0]), 0.03, dark)
        kit.add("drum", (-0.2, 0, top + 0.5 * grown[0]), (0.24, 0.24, 0.07), paint(rng, 0.5))
    for side in (-1, 1) if "antennas" in gear else ():
        kit.rod((-0.4, 0.1 * side, top), (-0.6, 0.3 * side, top + 0.5 * grown[1]), 0.035, dark)
    if "stack" in gear:
        _electronics(kit, np.array([0, 0, top + 0.14]), (0.65, 0.55, 0.28) * grown, rng)
        top += 0.2
    if "sensor_head" in gear:
        head, middle = (
            np.array([rng.uniform(0.5, 1.2), rng.uniform(0.9, 1.4), rng.uniform(0.3, 0.55)]),
            np.array([0.1, 0, top + 0.3]),
        )
        _electronics(kit, middle, head, rng)
        kit.add("box", middle + head * (0, 0, 0.5), head * (1, 1, 0.08), paint(rng, 0.3))
        for side in (-1, 1):
            kit.rod((0, 0.2 * side, 0), middle + head * (0, 0.5 * side, 0), 0.06, dark)
            kit.add("ball", middle + head * (0.5, 0.38 * side, 0), (0.16, 0.16, 0.16), dark)
