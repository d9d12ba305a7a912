"""One RGB view as every camera driver might send it."""

import array

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image

BAYER = [f"bayer_{order}{bits}" for order in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
YUV = ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"]
COLOUR = ["rgb8", "bgr8", "rgba8", "bgra8", "rgb16", "bgr16", "rgba16", "bgra16", "8UC3", *YUV, *BAYER, "jpeg", "png"]
GREY = ["mono8", "mono16", "8UC1"]


def _yuv(rgb, encoding):
    red, green, blue = np.moveaxis(rgb.astype(float), -1, 0)  # BT.601, in video range
    y = 16 + 0.257 * red + 0.504 * green + 0.098 * blue
    chroma = 128 + np.stack(
        [-0.148 * red - 0.291 * green + 0.439 * blue, 0.439 * red - 0.368 * green - 0.071 * blue], -1
    )
    chroma = (chroma[:, ::2] + chroma[:, 1::2]) / 2
    if encoding.startswith("nv"):
        return np.vstack([y, chroma[::2, :, :: 1 if encoding == "nv12" else -1].reshape(len(y) // 2, -1)]).round()
    pair = [chroma.reshape(y.shape), y]
    return np.stack(pair if encoding in ("yuv422", "uyvy") else pair[::-1], -1).round()


def _samples(rgb, encoding):
    if encoding in YUV:
        return _yuv(rgb, encoding)
    if encoding in GREY:
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    if encoding in BAYER:
        mosaic = np.zeros(rgb.shape[:2])
        for place, colour in enumerate(encoding[6:10]):
            mosaic[place // 2 :: 2, place % 2 :: 2] = rgb[place // 2 :: 2, place % 2 :: 2, "rgb".index(colour)]
        return mosaic
    order = "bgr" if encoding == "8UC3" else encoding.rstrip("168")
    return np.dstack([rgb, np.full(rgb.shape[:2], 255)])[..., ["rgba".index(colour) for colour in order]]


def encoded(rgb, encoding, padding=0, big_endian=False):
    if encoding in ("jpeg", "png"):
        content = cv2.imencode(f".{encoding}", rgb[..., ::-1])[1]
        return CompressedImage(format=f"rgb8; {encoding} compressed bgr8", data=array.array("B", content.tobytes()))
    samples = _samples(rgb, encoding).astype(np.uint8)
    if encoding.endswith("16"):
        samples = (samples.astype(int) * 256 + 77).astype(">u2" if big_endian else "<u2")
    rows = np.pad(np.ascontiguousarray(samples).reshape(len(samples), -1).view(np.uint8), ((0, 0), (0, padding)))
    message = Image(height=rgb.shape[0], width=rgb.shape[1], encoding=encoding, step=rows.shape[1])
    message.is_bigendian, message.data = int(big_endian), array.array("B", rows.tobytes())
    return message
