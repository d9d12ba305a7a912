"""The one way to read frames with no odometry to fly by: from a bag, a video, a TUM RGB-D folder or an image folder."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from synfly_core import Array, Camera, InputError
from synfly_core.frames import IDENTITY, yaw_rotation
from synfly_core.state import StateHistory
from synfly_io import tum
from synfly_io.bag_depth import WAIT_S, BagDepth, DepthOptions
from synfly_io.bags import Bag, Topics, find_topics, is_bag
from synfly_io.bags.bag import Entry, natural_key
from synfly_io.bags.topics import first_messages
from synfly_io.image_messages import camera_from_message, rgb_from_message
from synfly_io.motion_messages import state_from_odometry, time_of

_PICTURES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
_VIDEOS = (".avi", ".h264", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".webm")
_CALIBRATION = "camera.yaml"


@dataclass(frozen=True)
class Still:
    image_rgb: Array
    depth_m: Array | None = None  # in the colour camera's view, at any resolution
    level_from_camera: Array = field(default_factory=lambda: IDENTITY)


class Footage:
    """`camera` is None without a calibration. `skipped` counts the frames that could not be read."""

    def __init__(
        self, path: Path, camera: Camera | None, topics: Topics, depth: DepthOptions, mount: Array = IDENTITY
    ) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        self.path, self.camera, self.has_depth, self.skipped, self.notes = path, camera, False, 0, list[str]()
        self._mount = mount
        if camera is None and (path / _CALIBRATION).is_file():
            self.camera = Camera.load(path / _CALIBRATION)
        if is_bag(path):
            self._stills = self._open_bag(Bag(path), topics, depth)
        elif tum.is_tum(path):
            self.has_depth, self._stills = (
                (path / tum.DEPTH_LIST).is_file(),
                self._from_tum(tum.read_lists(path, self.notes)),
            )
        elif path.is_dir() or path.suffix.lower() in _PICTURES:
            self._stills = self._from_pictures()
        elif path.suffix.lower() in _VIDEOS:  # FFmpeg would make a film of anything, even of text
            self._stills = self._from_video()
        else:
            raise InputError(f"{path}: not a bag, a folder, a picture or a video ({' '.join(_VIDEOS)})")

    def __iter__(self) -> Iterator[Still]:
        count = 0
        for still in self._stills:
            count += 1
            yield still
        if not count:
            raise InputError(f"{self.path}: no frame could be read: it is not a bag, a video or a folder of images")

    def _from_pictures(self) -> Iterator[Still]:
        files = [
            file for file in (self.path, *self.path.rglob("*")) if file.suffix.lower() in _PICTURES and file.is_file()
        ]
        for file in sorted(files, key=natural_key):
            if not file.name.startswith(".") and (image := self._decoded(file, cv2.IMREAD_COLOR)) is not None:
                yield Still(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), None, self._mount)

    def _from_video(self) -> Iterator[Still]:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        video = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)  # it applies a phone's rotation
        while (image := video.read()[1]) is not None:
            yield Still(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), None, self._mount)

    def _from_tum(self, rows: list[tum.Row]) -> Iterator[Still]:
        for row in rows:
            if (image := self._decoded(row.colour, cv2.IMREAD_COLOR)) is None:
                continue
            depth = self._decoded(row.depth, cv2.IMREAD_ANYDEPTH) if row.depth else None
            if depth is not None and depth.dtype != np.uint16:
                raise InputError(f"{row.depth}: TUM depth is 16-bit, and this is {depth.dtype}")
            depth_m = None if depth is None else depth * np.float32(1 / tum.UNITS_PER_M)
            tilt = self._mount if row.level_from_camera is None else row.level_from_camera
            yield Still(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), depth_m, tilt)

    def _decoded(self, file: Path, flags: int) -> Array | None:
        content = np.fromfile(file, np.uint8) if file.is_file() else np.empty(0, np.uint8)
        image = cv2.imdecode(content, flags) if len(content) else None
        self.skipped += image is None
        return image

    def _open_bag(self, bag: Bag, chosen: Topics, options: DepthOptions) -> Iterator[Still]:
        topics = find_topics(bag, chosen, self.camera is not None)
        if topics.camera_info:
            with suppress(InputError, KeyError):  # footage without a calibration still serves translation
                self.camera = camera_from_message(first_messages(bag, {topics.camera_info})[topics.camera_info].message)
        depth = BagDepth(bag, topics, options) if topics.depth and self.camera else None
        self.has_depth, self.notes = depth is not None, depth.notes if depth else self.notes
        return self._from_bag(bag, topics, depth)

    def _from_bag(self, bag: Bag, topics: Topics, depth: BagDepth | None) -> Iterator[Still]:
        waiting, history = deque[Entry](), StateHistory()

        def ready(before_s: float) -> Iterator[Still]:
            while waiting and waiting[0].recorded_s < before_s:
                _, recorded_s, message = waiting.popleft()
                time_s = time_of(message, recorded_s)
                state = history.at(time_s)
                tilt = (
                    yaw_rotation(-state.yaw_rad) @ state.world_from_body
                    if state and abs(state.time_s - time_s) < WAIT_S
                    else IDENTITY
                )
                try:
                    depth_m = depth.at(time_s, self.camera) if depth and self.camera else None
                    yield Still(rgb_from_message(message), depth_m, tilt @ self._mount)
                except InputError:
                    self.skipped += 1

        for entry in bag.read({topics.image, topics.odometry, topics.depth if depth else ""}):
            if entry.topic == topics.image:
                waiting.append(entry)
            elif entry.topic == topics.odometry:
                if (state := state_from_odometry(entry.message, entry.recorded_s)).valid:
                    history.add(state)
            elif depth:
                depth.add(entry)
            yield from ready(entry.recorded_s - WAIT_S)
        yield from ready(np.inf)
        self.skipped += bag.skipped
        self.notes += bag.damage_notes()
