"""Image and CameraInfo messages as arrays and cameras. Fields are read by name, so bags serve as well as rclpy."""

import math
import re
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from rosbags.image.image import ImageError, convert_color, to_cvtype

from synfly_core import Array, Camera, InputError
from synfly_core.calibration import is_fisheye
from synfly_core.camera import RectifiedCamera, check_sides
from synfly_core.frames import is_rotation
from synfly_io.pictures import NotAPicture, decoded

# Drivers that wrap OpenCV name the type and not the colours, which are then in OpenCV's order.
_UNNAMED = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}
_DEPTH_HEADER, _FARTHEST_M = 12, 60.0
_HALF_HEIGHT_CHROMA = ("nv12", "nv21")
_camera = lru_cache(maxsize=4)(Camera)  # drivers repeat their calibration with every frame


def rgb_from_message(message: Any, least_width: float = math.inf) -> Array:
    """Decode an Image or a CompressedImage to RGB uint8. A raw `rgb8` image is not copied.

    A JPEG may come out smaller, down to `least_width`.
    """
    if hasattr(message, "format"):
        return _decompressed(message, least_width)
    encoding = _UNNAMED.get(message.encoding, message.encoding)
    if encoding[:1].isdigit():
        raise InputError(f"the encoding '{encoding}' is depth or data, not a picture")
    try:
        pixels = pixels_from_message(message)
        if pixels.dtype.itemsize == 2:
            pixels, encoding = (pixels >> 8).astype(np.uint8), encoding.replace("16", "8")
        return np.asarray(convert_color(pixels, encoding, "rgb8"))
    except (ImageError, cv2.error) as error:
        raise InputError(f"cannot convert a {message.width}x{message.height} '{encoding}' image") from error


def pixels_from_message(message: Any) -> Array:
    """An Image's samples as they are, without the padding of its rows."""
    _, _, kind, channels = to_cvtype(message.encoding)
    dtype = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    rows = message.height * 3 // 2 if message.encoding in _HALF_HEIGHT_CHROMA else message.height
    row_bytes, data = message.width * channels * dtype.itemsize, np.frombuffer(message.data, np.uint8)
    step = message.step or row_bytes
    check_sides(message.width, message.height, "an image")
    if step < row_bytes or len(data) < rows * step:
        raise InputError(
            f"{len(data)} bytes in rows of {step} are no {message.width}x{message.height} {message.encoding} image"
        )
    pixels = np.ascontiguousarray(data[: rows * step].reshape(rows, step)[:, :row_bytes]).view(dtype)
    return pixels.reshape(rows, message.width, channels) if channels > 1 else pixels


def _decompressed(message: Any, least_width: float) -> Array:
    if is_depth(message):
        raise InputError(f"the format '{message.format}' is depth, not a picture")
    mosaic = "bayer" in (encoding := message.format.partition(";")[0])  # which image_transport compresses as grey
    try:
        # The calibration describes the sensor's own rows, so an EXIF rotation must not be applied.
        flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
        image = decoded(message.data, flags, math.inf if mosaic else least_width)
    except NotAPicture as error:
        raise InputError(f"{len(message.data)} bytes of '{message.format}' are not a JPEG or PNG image") from error
    if mosaic:
        return np.asarray(convert_color(np.ascontiguousarray(image[..., 0]), encoding.replace("16", "8"), "rgb8"))
    # image_transport names the order that it stored last, and that is BGR unless it says otherwise.
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB) if message.format.endswith("compressed rgb8") else image


def is_depth(message: Any) -> bool:
    return bool(
        re.search(r"16UC1|32FC1|compressedDepth", message.format if hasattr(message, "format") else message.encoding)
    )


def depth_from_message(message: Any) -> Array:
    """Float32 metres, with 0 for no reading. `16UC1` is millimetres."""
    if hasattr(message, "format"):
        data, header = np.frombuffer(message.data, np.uint8), _DEPTH_HEADER * ("compressedDepth" in message.format)
        try:
            if (pixels := decoded(data[header:].data, cv2.IMREAD_ANYDEPTH)).dtype != np.uint16:
                raise NotAPicture
        except NotAPicture as error:
            raise InputError(f"{len(data)} bytes of '{message.format}' are not a 16-bit PNG image") from error
        if header and message.format.startswith("32FC1"):  # stored as quantised inverse depth
            scale, offset = data[4:_DEPTH_HEADER].view("<f4")
            with np.errstate(divide="ignore"):
                pixels = np.where(pixels > 0, scale / (pixels - offset), np.float32(0))
    elif is_depth(message):
        pixels = pixels_from_message(message)
    else:
        raise InputError(f"the encoding '{message.encoding}' is not depth")
    depth_m = pixels.astype(np.float32) * np.float32(1 if pixels.dtype.kind == "f" else 0.001)
    return np.asarray(np.minimum(np.fmax(depth_m, 0), _FARTHEST_M))  # by REP 117, infinity is far, and NaN is nothing


def is_rectified(topic: str) -> bool:
    """By the name that image_proc and the camera drivers give such a topic."""
    return bool(re.search(r"(^|[/_])rect(ified)?($|[/_])", topic))


def camera_from_message(info: Any, rectified: bool = False) -> Camera:
    """A CameraInfo's camera: for the driver's raw images, or for `rectified` ones."""
    k, d, r, p = (getattr(info, name if hasattr(info, name) else name.upper()) for name in "kdrp")  # ROS 1 has capitals
    if rectified:
        fx, _, cx, _, _, fy, cy, *_ = p
    else:
        fx, _, cx, _, fy, cy, *_ = k
    if not fx:
        raise InputError(f"camera_info's {'P' if rectified else 'K'} is all zeros, so the driver has no calibration")
    # Binning needs no care: a camera is scaled to the image that it is used with.
    roi = info.roi
    pinhole = roi.width or info.width, roi.height or info.height, fx, fy, cx - roi.x_offset, cy - roi.y_offset
    if not rectified:
        return _camera(*pinhole, tuple(d), is_fisheye(info.distortion_model))
    if not any(r) or np.array_equal(r, np.eye(3).ravel()):  # drivers of a single camera can leave it unset
        return _camera(*pinhole)
    if not is_rotation(np.reshape(r, (3, 3))):
        raise InputError("camera_info's R is not a rotation")
    return RectifiedCamera(*pinhole, rotation=tuple(map(float, r)))
