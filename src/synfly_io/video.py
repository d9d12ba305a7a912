"""Reads and writes video files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from synfly_core import Array
from synfly_io.pictures import resized

SUFFIXES = (".avi", ".h264", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".webm")


def read_video(path: Path) -> Iterator[tuple[float, Array]]:
    """Each frame with its own time, which holds at a variable rate too."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)  # it applies a phone's rotation
    while (image := video.read()[1]) is not None:
        yield video.get(cv2.CAP_PROP_POS_MSEC) / 1000, cv2.cvtColor(image, cv2.COLOR_BGR2RGB, image)


@contextmanager
def video_writer(path: Path, width: int, height: int, rate_hz: float) -> Iterator[Callable[[Array], None]]:
    """Yield a function that adds an RGB frame to an MPEG-4 file."""
    width, height = width + width % 2, height + height % 2
    video = cv2.VideoWriter(
        str(path.resolve()), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), rate_hz, (width, height)
    )
    if not video.isOpened():
        raise OSError(f"{path}: cannot write a video here")

    def add(image_rgb: Array) -> None:
        if video.write(cv2.cvtColor(resized(image_rgb, width, height), cv2.COLOR_RGB2BGR)) is False:
            raise OSError(f"{path}: a frame could not be written: is the disk full?")

    try:
        yield add
    finally:
        video.release()
