"""Compiled shading: the light that reaches the camera along each cast ray."""

import numpy as np

from synfly_core import Array
from synfly_sim.look import COARSE, FINE, LEAVES_PATTERN, Light
from synfly_sim.raycast import GROUND, SKY, Vector, inlined, into, kernel
from synfly_sim.scene import BOX, CYLINDER, Solids
from synfly_sim.textures import SIZE

_SKY_MATERIAL, _SKYLINE_MATERIAL, _GROUND_MATERIAL = range(3)
_SKYLINE_M = 20.0  # its textures are as coarse as they would be at this distance


@inlined
def _texel(atlas: Array, pattern: int, u: float, v: float, footprint: float) -> Vector:
    """A pattern's three channels, of deviation 1, blurred to a pixel that spans `footprint` tiles."""
    size = SIZE
    while size > 1 and footprint * size > 1.5:
        size >>= 1
    x, y = (u + 4096) * size, (v + 4096) * size  # the offset keeps them positive
    column, row = int(x), int(y)
    right, down = np.float32(x - column), np.float32(y - row)
    top, wrap, n = 2 * (SIZE - size), size - 1, np.uint32(pattern)
    j0, j1 = np.uint32(column & wrap), np.uint32((column + 1) & wrap)
    i0, i1 = np.uint32(top + (row & wrap)), np.uint32(top + ((row + 1) & wrap))
    d = right * down
    a, b, c = np.float32(1) - right - down + d, right - d, down - d
    return (
        (a * atlas[n, i0, j0, 0] + b * atlas[n, i0, j1, 0] + c * atlas[n, i1, j0, 0] + d * atlas[n, i1, j1, 0]) / 40,
        (a * atlas[n, i0, j0, 1] + b * atlas[n, i0, j1, 1] + c * atlas[n, i1, j0, 1] + d * atlas[n, i1, j1, 1]) / 40,
        (a * atlas[n, i0, j0, 2] + b * atlas[n, i0, j1, 2] + c * atlas[n, i1, j0, 2] + d * atlas[n, i1, j1, 2]) / 40,
    )


@inlined
def _albedo(atlas: Array, materials: Array, material: int, u: float, v: float, footprint_m: float) -> Vector:
    m = np.uint32(material)
    red = green = blue = 1.0
    for k in (FINE, COARSE):
        if materials[m, k + 6] != 0:
            s, t = materials[m, k + 1] * u + materials[m, k + 2] * v, materials[m, k + 3] * u + materials[m, k + 4] * v
            a, b, c = _texel(atlas, int(materials[m, k]), s, t, footprint_m * materials[m, k + 5])
            red += materials[m, k + 6] * a + materials[m, k + 7] * b + materials[m, k + 8] * c
            green += materials[m, k + 9] * a + materials[m, k + 10] * b + materials[m, k + 11] * c
            blue += materials[m, k + 12] * a + materials[m, k + 13] * b + materials[m, k + 14] * c
    return materials[m, 0] * max(red, 0.1), materials[m, 1] * max(green, 0.1), materials[m, 2] * max(blue, 0.1)


@inlined
def _surface(shapes: Array, halves: Array, n: int, point: Vector) -> tuple[Vector, float, float]:
    """The normal and the texture coordinates at a point of a solid, all on the solid's own axes."""
    x, y, z = point
    a, b, c = x / halves[n, 0], y / halves[n, 1], z / halves[n, 2]
    if shapes[n] == BOX:
        a, b, c = a * (abs(a) >= max(abs(b), abs(c))), b * (abs(b) > max(abs(a), abs(c))), c * (abs(c) > 0.9999)
    elif shapes[n] == CYLINDER:
        a, b, c = (0.0, 0.0, c) if abs(c) > 0.9999 else (a, b, 0.0)
    if abs(c) > max(abs(a), abs(b)):
        return (a, b, c), x, y
    return (a, b, c), (y if abs(a) > abs(b) else x), z


@kernel
def shade(
    solids: Solids,
    material_of: Array,
    tints: Array,
    materials: Array,
    atlas: Array,
    light: Light,
    origin: Array,
    rays: Array,
    distances: Array,
    rows: Array,
    dark: Array,
    pixel_rad: float,
) -> Array:
    colours = np.empty((len(rays), 3), np.float32)
    shapes, _, centres, halves, axes = solids
    sun, sun_colour, ambient_colour, horizon = light.sun, light.sun_colour, light.ambient_colour, light.horizon_colour
    for i in range(len(rays)):
        dx, dy, dz, distance, n = rays[i, 0], rays[i, 1], rays[i, 2], distances[i], rows[i]
        x, y, z = origin[0] + dx * distance, origin[1] + dy * distance, origin[2] + dz * distance
        nx, ny, nz, u, v, material, tint = 0.0, 0.0, 1.0, x, y, _GROUND_MATERIAL, (1.0, 1.0, 1.0)
        if n == SKY:
            # Around the horizon, the lesser of x and y serves as the angle.
            u = (dy if abs(dx) > abs(dy) else dx + 1.7) * 1.1
            crest = _texel(atlas, light.skyline_pattern, 0.3 * u, 0.1 * dz, 0.0)[0] if dz < 2 * light.skyline else 0.0
            material, distance = _SKYLINE_MATERIAL, _SKYLINE_M
            u, v, nx, ny, nz = u * distance, dz * distance, -dx, -dy, 0.0
            if dz >= light.skyline * (1 + 0.3 * crest) or light.skyline == 0:
                material, u, v, distance = _SKY_MATERIAL, dx / (abs(dz) + 0.2), dy / (abs(dz) + 0.2), 1.0
        elif n != GROUND:
            local = into(axes, n, x - centres[n, 0], y - centres[n, 1], z - centres[n, 2])
            (a, b, c), u, v = _surface(shapes, halves, n, local)
            nx = axes[n, 0, 0] * a + axes[n, 0, 1] * b + axes[n, 0, 2] * c
            ny = axes[n, 1, 0] * a + axes[n, 1, 1] * b + axes[n, 1, 2] * c
            nz = axes[n, 2, 0] * a + axes[n, 2, 1] * b + axes[n, 2, 2] * c
            u, material, tint = u + 1.37 * n, material_of[n], (tints[n, 0], tints[n, 1], tints[n, 2])
        facing = abs(nx * dx + ny * dy + nz * dz)
        albedo = _albedo(atlas, materials, material, u, v, distance * pixel_rad / np.sqrt(facing + 0.02))
        if material == _SKY_MATERIAL:
            direct, ambient, clear = 0.0, 0.0, min(2.5 * abs(dz), 1.0)
        else:
            direct = 0.0 if dark[i] else max(nx * sun[0] + ny * sun[1] + nz * sun[2], 0.0)
            if light.dapple > 0 and direct > 0 and n != SKY:
                along, across = x - z * sun[0] / sun[2], y - z * sun[1] / sun[2]
                leaves = _texel(atlas, LEAVES_PATTERN, along / 9, across / 9, distance * pixel_rad / 4)[0]
                direct *= 1 - light.dapple * min(max(0.5 + 2 * leaves, 0.0), 1.0)
            ambient = (1 + light.upward * nz) * (1 + light.facing * (facing - 0.6))
            if n >= 0:
                ambient *= 1 - light.contact * max(1 - 2 * abs(z), 0.0)
            fog = light.haze_per_m * distance * (2 if n == SKY else 1)
            clear = 1 / (1 + fog + 0.5 * fog * fog)
        glare = light.glare * max(dx * sun[0] + dy * sun[1] + dz * sun[2], 0.0) ** 12
        for channel in range(3):
            lit = direct * sun_colour[channel] + ambient * ambient_colour[channel] + (material == _SKY_MATERIAL)
            colours[i, channel] = clear * albedo[channel] * tint[channel] * lit + (1 - clear) * horizon[channel] + glare
    return colours
