"""Looks for drones in a replay's pictures on another core, since that takes longer than flying all the frames."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from mav_detector import Detection, Detector
from synfly_core import Array

_MOST_WAITING = 8  # each holds a whole frame


class DroneFinder:
    def __init__(self, detector: Detector) -> None:
        self._detector, self._thread, self._waiting = detector, ThreadPoolExecutor(1), deque[Future[None]]()

    def start(self, image_rgb: Array, scale: float) -> list[Detection]:
        """The list will hold the drones, with their boxes at `scale`, once `finish` has returned."""
        drones: list[Detection] = []

        def find() -> None:
            for item in self._detector.detect(image_rgb):
                left, top, right, bottom = (scale * side for side in item.box_xyxy)
                drones.append(replace(item, box_xyxy=(left, top, right, bottom)))

        self._waiting.append(self._thread.submit(find))
        if len(self._waiting) > _MOST_WAITING:
            self._waiting.popleft().result()
        return drones

    def finish(self) -> None:
        for job in self._waiting:
            job.result()
        self._thread.shutdown()
