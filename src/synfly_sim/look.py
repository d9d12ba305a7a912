"""How a scene looks: its materials, light, air and sky, drawn at random or kept crude."""

import colorsys
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from synfly_core import Array
from synfly_core.style import Style
from synfly_sim.scene import GROUND_CLASS, SKY_CLASS, Scene
from synfly_sim.sensor import Sensor, random_sensor
from synfly_sim.textures import Rng, pattern_id

TEXTURES = {
    Style.RANDOMISED: ("clouds", "clouds", "streaks", "blotches", "stripes", "tiles", "bricks", "litter", "litter"),
    Style.UNSEEN: ("cells", "marble", "weave"),
}
LIGHTS = {
    Style.RANDOMISED: ("sun", "sun", "overcast", "dappled", "dusk"),
    Style.UNSEEN: ("backlit", "coloured"),
}

# A material is a row: its colour, then a fine and a coarse layer. A layer is its pattern's id, a 2x2 matrix from
# metres to tiles, its tiles a metre, and a 3x3 matrix from the pattern's channels to a relative change of colour.
LAYER = 15
FINE, COARSE = 3, 3 + LAYER
LEAVES_PATTERN = 0  # which dapples the sunlight
_MIXING = 6  # where that 3x3 matrix starts in a layer
_MATERIALS_PER_CLASS = 3


class Light(NamedTuple):
    sun: Array  # towards it
    sun_colour: Array
    ambient_colour: Array
    horizon_colour: Array  # also the haze's
    upward: float = 0.3  # how much more ambient light falls from above
    facing: float = 0.0  # how much of the ambient light comes from the camera
    dapple: float = 0.0
    glare: float = 0.0
    contact: float = 0.0  # darkening where solids meet the ground
    haze_per_m: float = 0.0
    skyline: float = 0.0  # sine of the height of far hills, woods or roofs
    skyline_pattern: int = 0
    shadows: bool = False


@dataclass(frozen=True)
class Look:
    materials: Array  # the sky's, the skyline's and the ground's come first
    material_of: Array  # for each solid
    tints: Array
    light: Light
    gloss: float = 0.0  # of the floor
    sensor: Sensor | None = None

    @property
    def patterns(self) -> set[int]:
        """The ids of all that it shows."""
        layers = self.materials[:, [FINE, COARSE]].astype(int)
        return {LEAVES_PATTERN, self.light.skyline_pattern, *layers.ravel().tolist()}


def draw_look(scene: Scene, style: Style, rng: Rng) -> Look:
    if style is Style.CRUDE:
        return _crude(scene)
    class_ids, families = scene.solids.class_id, TEXTURES[style]
    materials = [_sky(rng), _material(rng, families), _material(rng, families)]
    material_of = np.zeros(len(class_ids), np.int64)
    for class_id in np.unique(class_ids):
        members, kinds = class_ids == class_id, rng.choice([1, 1, _MATERIALS_PER_CLASS])
        material_of[members] = len(materials) + rng.integers(kinds, size=members.sum())
        materials += [_material(rng, families) for _ in range(kinds)]
    if rng.random() < 0.3:  # a far background that is easy to mistake for what stands before it
        materials[1] = materials[rng.integers(2, len(materials))]
    spread = rng.normal(0, rng.uniform(0, 0.25), (len(class_ids), 1)) + rng.normal(0, 0.04, (len(class_ids), 3))
    glossy = rng.random() < (0.45 if scene.world.room_height_m else 0.04)
    light = _light(rng, str(rng.choice(LIGHTS[style])), materials[0][:3])
    return Look(
        np.array(materials), material_of, np.exp(spread), light, glossy * rng.uniform(0.1, 0.5), random_sensor(rng)
    )


def bared(look: Look, share: float, rng: Rng) -> Look:
    """With that share of its materials as plain as paint, or nearly so."""
    materials = look.materials.copy()
    for material in materials:
        if rng.random() < share:
            contrast = max(rng.uniform(-0.15, 0.15), 0.0)
            for layer in (FINE, COARSE):
                material[layer + _MIXING : layer + LAYER] *= contrast
    return replace(look, materials=materials)


def class_colours(count: int) -> Array:
    """One RGB colour in 0..1 for each class id."""
    colours = np.array([colorsys.hsv_to_rgb((0.08 + 0.382 * (index - 2)) % 1, 0.65, 0.75) for index in range(count)])
    colours[SKY_CLASS], colours[GROUND_CLASS] = (0.6, 0.78, 0.95), (0.5, 0.52, 0.46)
    return colours


def _crude(scene: Scene) -> Look:
    colours = class_colours(len(scene.world.classes))
    materials = np.zeros((len(colours) + 1, COARSE + LAYER))
    materials[:, :3] = colours[[SKY_CLASS, *range(len(colours))]]
    light = Light(_direction(2.4, 0.9), np.full(3, 0.45), np.full(3, 0.65), colours[SKY_CLASS])
    return Look(materials, scene.solids.class_id + 1, np.ones((len(scene.solids.class_id), 3)), light)


def _between(rng: Rng, low: float, high: float) -> float:
    """Uniform in the logarithm."""
    return float(low * (high / low) ** rng.random())


def _direction(azimuth_rad: float, elevation_rad: float) -> Array:
    return np.append(
        np.cos(elevation_rad) * np.array([np.cos(azimuth_rad), np.sin(azimuth_rad)]), np.sin(elevation_rad)
    )


def _colour(rng: Rng) -> Array:
    """Mostly the greys, browns and greens of real places, and sometimes anything."""
    hue, saturation = (
        (rng.uniform(0.04, 0.35), rng.uniform(0, 0.7)) if rng.random() < 0.55 else rng.random(2) ** (1, 1.6)
    )
    return np.array(colorsys.hsv_to_rgb(hue, saturation, rng.uniform(0.15, 0.9)))


def _layer(rng: Rng, family: str, tile_m: float, contrast: float) -> list[float]:
    angle = rng.choice([0, 0, np.pi / 2, rng.uniform(0, np.pi)])
    cos, sin, stretch = np.cos(angle) / tile_m, np.sin(angle) / tile_m, _between(rng, 0.6, 1.6)
    mixing = rng.normal(0, rng.uniform(0, 0.4), (3, 3))
    mixing[:, 0] += 1
    return [pattern_id(family, rng), cos * stretch, -sin * stretch, sin, cos, 1 / tile_m, *(contrast * mixing.ravel())]


def _material(rng: Rng, families: tuple[str, ...]) -> Array:
    fine, coarse = (families[index] for index in rng.integers(len(families), size=2))
    return np.array(
        [
            *_colour(rng),
            *_layer(rng, fine, _between(rng, 0.6, 6), (rng.random() < 0.8) * rng.uniform(0.03, 0.4)),
            *_layer(rng, coarse, _between(rng, 4, 25), (rng.random() < 0.55) * rng.uniform(0.02, 0.25)),
        ]
    )


def _sky(rng: Rng) -> Array:
    blue = colorsys.hsv_to_rgb(rng.uniform(0.53, 0.64), rng.uniform(0, 0.65), rng.uniform(0.6, 1.3))
    clouds = _layer(rng, str(rng.choice(["clouds", "blotches"])), _between(rng, 1, 8), max(rng.uniform(-0.1, 0.2), 0))
    return np.array([*(blue if rng.random() < 0.75 else _colour(rng)), *clouds, *np.zeros(LAYER)])


def _light(rng: Rng, family: str, sky_colour: Array) -> Light:
    azimuth, elevation, strength = rng.uniform(-np.pi, np.pi), rng.uniform(0.4, 1.4), rng.uniform(0.3, 0.75)
    sun_tint, ambient_tint = np.exp(rng.normal(0, 0.06, (2, 3)))
    if family == "overcast":
        strength = rng.uniform(0, 0.4)
    elif family == "dusk":
        elevation, sun_tint = rng.uniform(0.12, 0.4), sun_tint * (1.15, 0.95, 0.7)
    elif family == "backlit":  # a low sun over the goal, which veils the lens
        azimuth, elevation, strength = rng.normal(0, 0.5), rng.uniform(0.1, 0.45), rng.uniform(0.5, 0.75)
    elif family == "coloured":  # lamps of one hue, and shade of the opposite one
        hue = rng.random()
        sun_tint, ambient_tint = (1.3 * np.array(colorsys.hsv_to_rgb(h, 0.55, 1)) for h in (hue, (hue + 0.5) % 1))
    paleness = rng.random()
    return Light(
        sun=_direction(azimuth, elevation),
        sun_colour=1.3 * strength * sun_tint,
        ambient_colour=(1 - strength) * ambient_tint,
        horizon_colour=(1 - paleness) * sky_colour + paleness * rng.uniform(0.4, 1.0),
        upward=rng.uniform(0, 0.5),
        facing=max(rng.uniform(-0.4, 0.6), 0.0),
        dapple=rng.uniform(0.5, 1) if family == "dappled" else 0.0,
        glare=rng.uniform(0.2, 0.6) if family == "backlit" else 0.0,
        contact=max(rng.uniform(-0.4, 0.5), 0.0),
        haze_per_m=(rng.random() < 0.6) * _between(rng, 0.003, 0.06),
        skyline=(rng.random() < 0.7) * _between(rng, 0.03, 0.7),
        skyline_pattern=pattern_id(str(rng.choice(["clouds", "stripes", "tiles", "blotches"])), rng),
        shadows=family != "overcast" and rng.random() < 0.85,
    )
