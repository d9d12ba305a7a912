"""Reads ROS, Kalibr and OpenCV calibration files."""

from os import PathLike
from typing import Any

from synfly_core.errors import InputError
from synfly_core.yaml_file import read_yaml

_PINHOLE_MODELS = ("", "none", "plumb_bob", "rational_polynomial", "radtan")
_FISHEYE_MODELS = ("equidistant", "equi", "fisheye")


def is_fisheye(distortion_model: str) -> bool:
    if distortion_model not in _PINHOLE_MODELS + _FISHEYE_MODELS:
        raise InputError(f"unknown distortion model '{distortion_model}': use plumb_bob, radtan or equidistant")
    return distortion_model in _FISHEYE_MODELS


def read_calibration(path: str | PathLike[str]) -> dict[str, Any]:
    """Return the fields of a `Camera`. Of a Kalibr chain, that is `cam0`."""
    content = read_yaml(path)
    try:
        return _from_kalibr(content["cam0"]) if "cam0" in content else _from_matrices(content)
    except KeyError as error:
        raise InputError(f"{path}: not a ROS, Kalibr or OpenCV calibration: it has no {error}") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: bad calibration: {error}") from error


def _from_kalibr(camera: dict[str, Any]) -> dict[str, Any]:
    if camera["camera_model"] != "pinhole":
        raise InputError(f"camera_model '{camera['camera_model']}' is not supported: calibrate as pinhole-equi")
    width, height = map(int, camera["resolution"])
    fx, fy, cx, cy = map(float, camera["intrinsics"])
    lens = _lens(camera["distortion_coeffs"], camera["distortion_model"])
    return dict(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, **lens)


def _from_matrices(content: dict[str, Any]) -> dict[str, Any]:
    fx, _, cx, _, fy, cy, _, _, _ = map(float, content["camera_matrix"]["data"])
    # OpenCV's calibration sample marks a fisheye with a flag; ROS names the model.
    model = "fisheye" if content.get("fisheye_model") else content.get("distortion_model") or ""
    lens = _lens(content["distortion_coefficients"]["data"], model)
    return dict(
        width=int(content["image_width"]), height=int(content["image_height"]), fx=fx, fy=fy, cx=cx, cy=cy, **lens
    )


def _lens(coefficients: list[float], model: str) -> dict[str, Any]:
    return dict(distortion=tuple(map(float, coefficients)), fisheye=is_fisheye(model))
