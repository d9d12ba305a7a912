"""Draws detections into an image."""

from collections.abc import Sequence

import cv2
import numpy as np

from mav_detector.detector import Detection
from synfly_core import Array

_COLOUR = (255, 60, 200)


def draw_detections(
    image_rgb: Array, detections: Sequence[Detection], track_ids: Sequence[int] = (), scale: float = 1.0
) -> Array:
    """A copy with boxes, which `scale` takes from the detections' pixels to this image's."""
    picture, weight = image_rgb.copy(), max(round(image_rgb.shape[1] / 800), 1)
    for index, detection in enumerate(detections):
        # Outside the drone, which may be only a few pixels.
        left, top, right, bottom = (
            (scale * np.array(detection.box_xyxy) + 2 * weight * np.array([-1, -1, 1, 1])).astype(int).tolist()
        )
        cv2.rectangle(picture, (left, top), (right, bottom), _COLOUR, weight)
        caption = f"{f'#{track_ids[index]} ' if track_ids else ''}{detection.label} {detection.score:.2f}"
        (width, height), _ = cv2.getTextSize(caption, cv2.FONT_HERSHEY_SIMPLEX, 0.4 * weight, weight)
        x, y = max(min(left, picture.shape[1] - width), 0), top - 4 if top > height + 4 else bottom + height + 3
        cv2.rectangle(picture, (x, y - height - 1), (x + width, y + 3), (30, 30, 30), -1)
        cv2.putText(
            picture, caption, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.4 * weight, (255, 255, 255), weight, cv2.LINE_AA
        )
    return picture
