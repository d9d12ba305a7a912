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
    _silence_ffmpeg()
    video = _opened(path)
    while (image := video.read()[1]) is not None:
        yield video.get(cv2.CAP_PROP_POS_MSEC) / 1000, cv2.cvtColor(image, cv2.COLOR_BGR2RGB, image)


@contextmanager
def video_writer(path: Path, width: int, height: int, rate_hz: float) -> Iterator[Callable[[Array], None]]:
    """Yield a function that adds an RGB frame to an MPEG-4 file."""
    _silence_ffmpeg()
    width, height = width + width % 2, height + height % 2
    video = cv2.VideoWriter(
        str(path.resolve()), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), rate_hz, (width, height)
    )
    if not video.isOpened():
        raise OSError(f"{path}: cannot write a video here")

    frames = 0

    def add(image_rgb: Array) -> None:
        nonlocal frames
        frames += 1
        video.write(cv2.cvtColor(resized(image_rgb, width, height), cv2.COLOR_RGB2BGR))

    try:
        yield add
    finally:
        video.release()
    if frames and _opened(path).get(cv2.CAP_PROP_FRAME_COUNT) != frames:  # OpenCV's writer reports no failure
        raise OSError(f"{path.name} could not be written whole: is the disk full?")


def _opened(path: Path) -> cv2.VideoCapture:
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # a phone's rotation, which OpenCV 4.11 leaves out by default
    return video


def _silence_ffmpeg() -> None:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 4, which NumPy 1 brings, has it at the top
