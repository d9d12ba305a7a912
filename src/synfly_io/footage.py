"""The one way to read frames without flying on them: bags, videos, data sets, TUM, COCO, masks and images."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from synfly_core import Array, Camera, InputError
from synfly_core.frames import tilt_of
from synfly_core.observation import Epochs, camera_pose
from synfly_core.state import StateHistory
from synfly_core.vehicle import Vehicle
from synfly_io import coco, masks, tum
from synfly_io.bag_depth import WAIT_S, BagDepth, DepthOptions
from synfly_io.bags import Bag, Topics, find_topics, is_bag
from synfly_io.bags.bag import Entry
from synfly_io.bags.topics import first_messages
from synfly_io.dataset import MANIFEST, Dataset
from synfly_io.image_messages import camera_from_message, is_rectified, rgb_from_message
from synfly_io.motion_messages import state_from_odometry, time_of
from synfly_io.pictures import SUFFIXES, pictures_in, read_picture
from synfly_io.still import Still
from synfly_io.video import SUFFIXES as VIDEO_SUFFIXES
from synfly_io.video import read_video

_CALIBRATION = "camera.yaml"


class Footage:
    """`camera` is None without a calibration. `skipped` counts the frames that could not be read.

    `classes` names the ids of a folder of masks, in place of its own list.
    """

    def __init__(
        self,
        path: Path,
        camera: Camera | None = None,
        topics: Topics | None = None,
        depth: DepthOptions | None = None,
        vehicle: Vehicle | None = None,
        classes: list[str] | None = None,
        rectified: bool = False,
    ) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        self.path, self.camera, self.skipped, self.notes = path, camera, 0, list[str]()
        self.has_depth = self.has_masks = self.has_boxes = self.has_poses = False
        self.classes, self.topics, self._vehicle = list[str](), topics or Topics(), vehicle or Vehicle()
        self._rectified = rectified
        if camera is None and (path / _CALIBRATION).is_file():
            self.camera = Camera.load(path / _CALIBRATION)
        if is_bag(path):
            self._stills = self._open_bag(Bag(path), self.topics, depth or DepthOptions())
        elif (path / MANIFEST).is_file():
            self._stills = self._open_dataset(Dataset(path))
        elif tum.is_tum(path):
            self.has_depth = (path / tum.DEPTH_LIST).is_file()
            rows = tum.read_lists(path, self.notes)
            self.has_poses = any(row.world_from_camera is not None for row in rows)
            self._stills = self._from_tum(rows)
        elif annotations := coco.annotations_of(path):
            (self.classes, files), self.has_boxes = coco.read_coco(annotations), True
            self._stills = (replace(still, objects=files[file]) for file, still in self._pictures(list(files)))
        elif masks.has_masks(path):
            folder = masks.MaskFolder(path, classes)
            self.classes, self.has_masks, self.has_boxes = folder.classes, True, folder.has_boxes
            self._stills = (folder.labelled(*picture) for picture in self._pictures(folder.images))
        elif path.is_dir() or path.suffix.lower() in SUFFIXES:
            self._stills = (still for _, still in self._pictures(pictures_in(path)))
        elif path.suffix.lower() in VIDEO_SUFFIXES:  # FFmpeg would make a film of anything, even of text
            self._stills = (
                Still(image, None, self.mount, f"{path}#{index}", time_s)
                for index, (time_s, image) in enumerate(read_video(path))
            )
        else:
            raise InputError(f"{path}: not a bag, a folder, a picture or a video ({' '.join(VIDEO_SUFFIXES)})")

    def __iter__(self) -> Iterator[Still]:
        count = 0
        for still in self._stills:
            count += 1
            yield still
        if not count:
            raise InputError(f"{self.path}: no frame could be read: it is not a bag, a video or a folder of images")

    def _pictures(self, files: list[Path]) -> Iterator[tuple[Path, Still]]:
        for file in files:
            if (image := self._read(file, cv2.IMREAD_COLOR)) is not None:
                yield file, Still(image, None, self.mount, str(file))

    @property
    def mount(self) -> Array:
        return self._vehicle.body_from_camera(self.camera)

    def _open_dataset(self, dataset: Dataset) -> Iterator[Still]:
        about = dataset.manifest
        self.camera = self.camera or (about.camera if about.calibrated else None)
        self.has_depth, self.has_masks, self.has_boxes = about.has_depth, about.has_masks, about.has_boxes
        self.classes, self.has_poses = about.classes, about.has_poses
        return (
            Still(
                frame.image,
                frame.depth_m if about.has_depth else None,
                frame.level_from_camera,
                f"{self.path}#{index}",
                classes=frame.classes if about.has_masks else None,
                objects=frame.objects,
                time_s=None if math.isnan(frame.time_s) else float(frame.time_s),
                world_from_camera=None if math.isnan(frame.time_s) else frame.world_from_camera,
                epoch=int(frame.clip),
            )
            for index, frame in enumerate(dataset)
        )

    def _from_tum(self, rows: list[tum.Row]) -> Iterator[Still]:
        epochs = Epochs()
        for row in rows:
            if (image := self._read(row.colour, cv2.IMREAD_COLOR)) is None:
                continue
            depth = self._read(row.depth, cv2.IMREAD_ANYDEPTH) if row.depth else None
            if depth is not None and depth.dtype != np.uint16:
                raise InputError(f"{row.depth}: TUM depth is 16-bit, and this is {depth.dtype}")
            depth_m = None if depth is None else depth * np.float32(1 / tum.UNITS_PER_M)
            still = Still(image, depth_m, self.mount, str(row.colour))
            yield still if row.world_from_camera is None else _posed(still, row.time_s, row.world_from_camera, epochs)

    def _read(self, file: Path, flags: int) -> Array | None:
        image = read_picture(file, flags)
        self.skipped += image is None
        return image

    def _open_bag(self, bag: Bag, chosen: Topics, options: DepthOptions) -> Iterator[Still]:
        topics = find_topics(bag, chosen, self.camera is not None)
        if topics.camera_info:
            with suppress(InputError, KeyError):  # footage without a calibration still serves translation
                info = first_messages(bag, {topics.camera_info})[topics.camera_info].message
                self.camera = camera_from_message(info, self._rectified or is_rectified(topics.image))
        depth = BagDepth(bag, topics, options) if topics.depth and self.camera else None
        self.has_depth, self.notes = depth is not None, depth.notes if depth else self.notes
        self.has_poses = bool(topics.odometry)
        return self._from_bag(bag, topics, depth)

    def _from_bag(self, bag: Bag, topics: Topics, depth: BagDepth | None) -> Iterator[Still]:
        waiting, history, epochs = deque[Entry](), StateHistory(), Epochs()

        def ready(before_s: float) -> Iterator[Still]:
            while waiting and waiting[0].recorded_s < before_s:
                _, recorded_s, message = waiting.popleft()
                time_s = time_of(message, recorded_s)
                try:
                    depth_m = depth.at(time_s, self.camera) if depth and self.camera else None
                    still = Still(rgb_from_message(message), depth_m, self.mount, f"{self.path}@{time_s:.6f}", time_s)
                except InputError:
                    self.skipped += 1
                    continue
                state = history.at(time_s)
                if state and abs(state.time_s - time_s) < WAIT_S:
                    posed = _posed(still, time_s, camera_pose(state, self._vehicle, self.camera), epochs)
                    still = replace(posed, level_from_camera=tilt_of(state.world_from_body) @ self.mount)
                yield still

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


def _posed(still: Still, time_s: float, world_from_camera: Array, epochs: Epochs) -> Still:
    return replace(
        still,
        time_s=time_s,
        level_from_camera=tilt_of(world_from_camera[:3, :3]),
        world_from_camera=world_from_camera,
        epoch=epochs.of(time_s, world_from_camera),
    )
