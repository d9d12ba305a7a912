"""A coloured mesh, and pictures of it. Metres, z up, x forward."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import trimesh
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from synfly_core import Array, InputError

MAX_TRIANGLES = 5_000_000
_OPAQUE = 0.97


@dataclass(frozen=True)
class Lighting:
    sun: Array  # towards it, on the mesh's axes
    direct: float = 0.6
    gloss: float = 0.2
    bounce: tuple[float, float, float] = (1.0, 1.0, 1.0)  # the colour of the light from below and behind


class Mesh:
    def __init__(self, triangles_m: Array, colours: Array) -> None:
        """Corners (n, 3, 3), which are moved to lie around the origin, and each triangle's RGBA (n, 4) from 0 to 1."""
        low, high = triangles_m.min((0, 1)), triangles_m.max((0, 1))
        triangles = (triangles_m - (low + high) / 2).astype(np.float32)
        self.radius_m, self.width_m = float(np.linalg.norm(triangles, axis=-1).max()), float((high - low)[:2].max())
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20
        self._layers = []  # what is solid, then what is see-through
        for chosen in (colours[:, 3] >= _OPAQUE, (colours[:, 3] > 0.02) & (colours[:, 3] < _OPAQUE)):
            if chosen.any():
                TriangleMesh(scene := EmbreeScene(), triangles[chosen])
                self._layers.append((scene, normals[chosen], colours[chosen].astype(np.float32)))

    def draw(self, origin_m: Array, rays: Array, lighting: Lighting) -> Array:
        """For unit rays (h, w, 3) on the mesh's axes: float RGBA, with the colour multiplied by alpha."""
        flat, picture = rays.reshape(-1, 3).astype(np.float32), np.zeros((rays.size // 3, 4), np.float32)
        near = np.flatnonzero(flat @ -origin_m > np.sqrt(max(origin_m @ origin_m - self.radius_m**2, 0)))
        flat, depth_m = flat[near], np.full(len(near), np.inf)
        for scene, normals, colours in self._layers if len(near) else ():
            hits = scene.run(np.broadcast_to(origin_m.astype(np.float32), flat.shape).copy(), flat, output=1)
            seen = np.flatnonzero((hits["primID"] >= 0) & (hits["tfar"] < depth_m))
            depth_m[seen], ray, colour = hits["tfar"][seen], flat[seen], colours[hits["primID"][seen]]
            normal = normals[hits["primID"][seen]]
            normal *= -np.sign((normal * ray).sum(1, keepdims=True))
            lifted = origin_m + ray * depth_m[seen, None] + 0.004 * self.radius_m * normal
            sun = np.broadcast_to(lighting.sun.astype(np.float32), ray.shape).copy()
            sunny = (self._layers[0][0].run(lifted.astype(np.float32), sun) < 0)[:, None] * lighting.direct
            upward = 0.5 + 0.5 * normal[:, 2:]
            light = (1 - 0.6 * lighting.direct) * (upward + 0.55 * (1 - upward) * lighting.bounce) + sunny * (
                normal * sun
            ).sum(1, keepdims=True).clip(0)
            halfway = (sun - ray) / (np.linalg.norm(sun - ray, axis=1, keepdims=True) + 1e-6)
            shine = lighting.gloss * sunny * (normal * halfway).sum(1, keepdims=True).clip(0) ** 24
            lit = np.hstack([(colour[:, :3] * light + shine).clip(0, 1), np.ones_like(shine)])
            picture[near[seen]] = lit * colour[:, 3:] + picture[near[seen]] * (1 - colour[:, 3:])
        return picture.reshape(*rays.shape[:2], 4)

    @classmethod
    def load(cls, path: Path) -> "Mesh":
        try:
            parts = [
                part
                for part in trimesh.load_scene(path).dump()
                if isinstance(part, trimesh.Trimesh) and len(part.faces)
            ]
        except Exception as error:  # each format's reader has errors of its own
            raise InputError(f"{path}: not a mesh that can be read ({error})") from error
        if not 0 < sum(len(part.faces) for part in parts) <= MAX_TRIANGLES:
            raise InputError(f"{path}: a mesh needs 1 to {MAX_TRIANGLES:,} triangles")
        triangles, colours = (np.concatenate(column) for column in zip(*map(_coloured, parts), strict=True))
        if not np.isfinite(triangles).all() or not np.ptp(triangles, axis=(0, 1)).any():
            raise InputError(f"{path}: the mesh has no size, or holds NaN")
        return cls(triangles, colours)


def _coloured(part: trimesh.Trimesh) -> tuple[Array, Array]:
    """A texture is read at the middles of triangles, which are first cut small enough to carry it."""
    visual, triangles = part.visual, np.asarray(part.triangles)
    if not isinstance(visual, trimesh.visual.TextureVisuals):
        return triangles, visual.face_colors / 255  # type: ignore[union-attr]
    image = getattr(visual.material, "baseColorTexture", None) or getattr(visual.material, "image", None)
    if image is None or visual.uv is None:
        return triangles, np.tile(visual.material.main_color / 255, (len(triangles), 1))
    corners = np.concatenate([triangles, visual.uv[part.faces]], -1)
    while len(corners) < 50_000:
        middles = (corners + np.roll(corners, -1, 1)) / 2
        corners = np.concatenate(
            [middles, *(np.stack([corners[:, k], middles[:, k], middles[:, k - 1]], 1) for k in range(3))]
        )
    texture, uv = np.asarray(image.convert("RGBA")), corners[..., 3:].mean(1) % 1
    texture = cv2.flip(texture, 0)
    return corners[..., :3], texture[
        (uv[:, 1] * (len(texture) - 1)).astype(int), (uv[:, 0] * (texture.shape[1] - 1)).astype(int)
    ] / 255
