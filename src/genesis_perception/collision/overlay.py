"""Draws the primitives into the camera's view, coloured by their probability of collision."""

import cv2
import numpy as np

from genesis_perception.collision.perception import Query
from motion_primitives import Primitives
from motion_primitives.grid import PASS_PROBABILITY
from synfly_core import Array
from synfly_core.frames import CAMERA_FROM_OPTICAL

DROP_M = 0.9  # paths at the camera's own height would all fall on the horizon
DEPTH_SCALE_M = (0.5, 1, 2, 4, 8, 16)
_WIDTH_PX = 480
_SHIFT = 4  # fractional bits of the drawn coordinates


def risk_colours(probabilities: Array) -> Array:
    """RGB (n, 3): green for what may be chosen, then from yellow to red."""
    risk = np.fmin(probabilities, 1.0)[:, None]
    refused = (1 - risk) * (255, 214, 10) + risk * (235, 50, 45)
    return np.where(risk < PASS_PROBABILITY, (40, 225, 120), refused).astype(np.uint8)


def depth_colours(depth_m: Array) -> Array:
    """An RGB picture from red for near to blue for far, and black for no reading."""
    near_m, far_m = 0.8 * DEPTH_SCALE_M[0], 1.6 * DEPTH_SCALE_M[-1]
    nearness = np.log(far_m / np.clip(depth_m, near_m, far_m)) / np.log(far_m / near_m)
    colours = cv2.applyColorMap((20 + 225 * nearness).astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1]
    return np.asarray(colours * (depth_m > 0)[..., None])


def draw_primitives(query: Query, primitives: Primitives, probabilities: Array, commanded_mps2: Array | None) -> Array:
    """The query's image at a width of 480, with the commanded acceleration (x, y in the level frame) in white."""
    camera = query.observation.camera.at_width(_WIDTH_PX)
    image = cv2.resize(query.observation.image_rgb, (camera.width, camera.height))
    velocity, acceleration = query.velocity_mps[0], query.acceleration_mps2[0]
    paths = primitives.rollouts(velocity, acceleration)
    if commanded_mps2 is not None:
        commanded = primitives.position_gains.T @ np.array([velocity[:2], acceleration[:2], commanded_mps2])
        paths = np.concatenate([paths, commanded[None]])
    points = np.dstack([paths, np.full(paths.shape[:2], -DROP_M)]) - query.camera_position_m
    optical = points @ (query.level_from_camera @ CAMERA_FROM_OPTICAL)
    ahead = optical[..., 2] > 0.6 * np.hypot(optical[..., 0], optical[..., 1])
    pixels = camera.project(np.where(ahead[..., None], optical, 1.0).reshape(-1, 3)).reshape(paths.shape)
    lines = [
        (path[seen].clip(-1e4, 1e4) * 2**_SHIFT).astype(np.int32) for path, seen in zip(pixels, ahead, strict=True)
    ]
    colours, drawn = risk_colours(probabilities).tolist(), image.copy()
    for index in np.argsort(-np.fmin(probabilities, 1.0)):
        if len(lines[index]):
            cv2.polylines(drawn, [lines[index]], False, colours[index], 1, cv2.LINE_AA, _SHIFT)
            cv2.circle(drawn, lines[index][-1].tolist(), 2 << _SHIFT, colours[index], -1, cv2.LINE_AA, _SHIFT)
    image = cv2.addWeighted(image, 0.3, drawn, 0.7, 0)
    if commanded_mps2 is not None:
        for colour, thickness in (((0, 0, 0), 4), ((255, 255, 255), 2)):
            cv2.polylines(image, lines[-1:], False, colour, thickness, cv2.LINE_AA, _SHIFT)
    return image
