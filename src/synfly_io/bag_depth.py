"""A bag's depth camera, which may have its own intrinsics, pose and clock."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from synfly_core import Array, Camera, InputError
from synfly_core.frames import rigid
from synfly_io.bags.bag import Bag, Entry
from synfly_io.bags.topics import Topics, first_messages
from synfly_io.depth import DepthImage, optical_pose
from synfly_io.image_messages import camera_from_message, depth_from_message
from synfly_io.motion_messages import frame_of, rotation_of, time_of, vector_of

WAIT_S = 0.3  # how long after an image its depth may be recorded
_PAIRED_S = 0.06
_OTHER_CLOCK_S = 1.0


@dataclass(frozen=True)
class DepthOptions:
    """What a bag may not say. The pose is x, y, z and roll, pitch, yaw in degrees, from the colour camera."""

    camera: Camera | None = None
    pose: tuple[float, ...] | None = None
    offset_s: float | None = None  # added to the depth's stamps


class BagDepth:
    def __init__(self, bag: Bag, topics: Topics, options: DepthOptions) -> None:
        first = first_messages(bag, {topics.image, topics.depth, topics.depth_info} - {""})
        self.notes: list[str] = []
        self._camera = options.camera or (
            camera_from_message(first[topics.depth_info].message) if topics.depth_info in first else None
        )
        if self._camera is None:
            self.notes.append(
                "The depth has no calibration of its own, so it is taken to be aligned with the colour image."
            )
        colour, depth = first[topics.image], first[topics.depth]
        self._colour_from_depth = self._pose(bag, topics, options, frame_of(colour.message), frame_of(depth.message))
        skew_s = _delay_s(depth) - _delay_s(colour)
        self._offset_s = options.offset_s or 0.0
        if options.offset_s is None and abs(skew_s) > _OTHER_CLOCK_S:
            self._offset_s = skew_s
            self.notes.append(
                f"The depth has its own clock, so its stamps were moved by {skew_s:.3f} s. --depth-offset sets that."
            )
        self._recent: deque[tuple[float, Any]] = deque(maxlen=24)

    def add(self, entry: Entry) -> None:
        self._recent.append((self.time_of(entry), entry.message))

    def time_of(self, entry: Entry) -> float:
        """By the colour camera's clock."""
        return time_of(entry.message, entry.recorded_s) + self._offset_s

    def at(
        self, time_s: float, camera: Camera, world_from_optical: Callable[[float], Array] | None = None
    ) -> Array | None:
        """The depth nearest in time, as the colour camera saw it then. Its pose over time makes up for the gap."""
        if not self._recent:
            return None
        depth_s, message = min(self._recent, key=lambda item: abs(item[0] - time_s))
        if abs(depth_s - time_s) > _PAIRED_S:
            return None
        image = self.image_of(depth_s, message)
        return (image.as_at(time_s, world_from_optical) if world_from_optical else image).seen_by(camera)

    def image_of(self, time_s: float, message: Any) -> DepthImage:
        return DepthImage(time_s, depth_from_message(message), self._camera, self._colour_from_depth)

    def _pose(self, bag: Bag, topics: Topics, options: DepthOptions, colour: str, depth: str) -> Array:
        if options.pose:
            return optical_pose(options.pose)
        parents: dict[str, tuple[str, Array]] = {}
        for entry in bag.read({topics.tf_static}) if topics.tf_static and colour != depth else ():
            for link in entry.message.transforms:
                move = rigid(rotation_of(link.transform.rotation), vector_of(link.transform.translation))
                parents[link.child_frame_id.lstrip("/")] = frame_of(link), move
            if _to_root(parents, colour)[0] == _to_root(parents, depth)[0]:
                return np.asarray(np.linalg.solve(_to_root(parents, colour)[1], _to_root(parents, depth)[1]))
        if colour != depth:
            self.notes.append(
                "No tf_static joins the depth and colour cameras, so they are taken as one. --depth-pose sets that."
            )
        return np.eye(4)


def _delay_s(entry: Entry) -> float:
    return entry.recorded_s - time_of(entry.message, entry.recorded_s)


def _to_root(parents: dict[str, tuple[str, Array]], frame: str) -> tuple[str, Array]:
    pose = np.eye(4)
    for _ in range(len(parents) + 1):
        if frame not in parents:
            return frame, pose
        frame, move = parents[frame]
        pose = move @ pose
    raise InputError("the bag's tf_static holds a loop")
