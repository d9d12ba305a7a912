"""A camera's intrinsics. Pixel centres are at whole coordinates."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from os import PathLike

import cv2
import numpy as np

from synfly_core.arrays import Array
from synfly_core.calibration import read_calibration
from synfly_core.errors import InputError
from synfly_core.frames import IDENTITY

MAX_SIDE_PX = 32000  # above a phone's widest panorama
GUESSED_FOV_DEG = 90.0  # of a camera without a calibration


def check_sides(width: int, height: int, whose: str) -> None:
    if not (2 <= width <= MAX_SIDE_PX and 2 <= height <= MAX_SIDE_PX):
        raise InputError(f"{whose}'s sides must be 2 to {MAX_SIDE_PX} pixels, not {width}x{height}")


@dataclass(frozen=True)
class Camera:
    """A pinhole with OpenCV's distortion coefficients, or an equidistant fisheye with four."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def __post_init__(self) -> None:
        check_sides(self.width, self.height, "a camera")
        if not all(map(math.isfinite, (self.fx, self.fy, self.cx, self.cy, *self.distortion))):
            raise InputError("the camera's calibration holds NaN or infinity")
        if self.fx <= 0 or self.fy <= 0:
            raise InputError(f"the camera is not calibrated: its focal lengths are {self.fx:g} and {self.fy:g}")
        given = tuple(map(float, self.distortion)) if any(self.distortion) else ()
        size = 4 if self.fisheye else 14
        if any(given[size:]):
            raise InputError(f"this lens takes at most {size} distortion coefficients, not {len(given)}")
        if given or self.fisheye:
            given = (given + (0.0,) * size)[:size]
        # Plain numbers, whatever came in, so that equal cameras hash alike and serialise.
        object.__setattr__(self, "distortion", given)
        for name, kind in dict(width=int, height=int, fx=float, fy=float, cx=float, cy=float).items():
            object.__setattr__(self, name, kind(getattr(self, name)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Camera":
        """Read a ROS, Kalibr or OpenCV calibration file."""
        fields = read_calibration(path)
        try:
            return cls(**fields)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_fov_deg: float, fisheye: bool = False) -> "Camera":
        half_rad = math.radians(horizontal_fov_deg) / 2
        focal = width / 2 / (half_rad if fisheye else math.tan(half_rad))
        return cls(width, height, round(focal, 9), round(focal, 9), (width - 1) / 2, (height - 1) / 2, (), fisheye)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])

    @property
    def image_from_lens(self) -> Array:
        """From the optical axes of the camera as it is mounted to those of its images."""
        return IDENTITY

    def resized(self, width: int, height: int) -> "Camera":
        """The same view on another grid of pixels."""
        x, y = width / self.width, height / self.height
        return replace(
            self,
            width=width,
            height=height,
            fx=self.fx * x,
            fy=self.fy * y,
            cx=(self.cx + 0.5) * x - 0.5,
            cy=(self.cy + 0.5) * y - 0.5,
        )

    def at_width(self, width: int) -> "Camera":
        return self.resized(width, max(round(self.height * width / self.width), 2))

    def for_image(self, image: Array) -> "Camera":
        """This camera at the image's resolution. A change of shape could be a crop or a squeeze, so it is refused."""
        height, width = image.shape[:2]
        if (width, height) == (self.width, self.height):
            return self
        if abs(width * self.height - height * self.width) > 0.01 * width * self.height:
            raise InputError(
                f"the image is {width}x{height} but the calibration is for {self.width}x{self.height}, another shape"
            )
        return _resized(self, width, height)

    def project(self, points_optical: Array) -> Array:
        """Pixels (n, 2) of points (n, 3) that lie in front of the camera."""
        if not self.distortion:
            return points_optical[:, :2] / points_optical[:, 2:] * (self.fx, self.fy) + (self.cx, self.cy)
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        points = np.ascontiguousarray(points_optical[:, None], dtype=np.float64)
        pixels, _ = project(points, np.zeros(3), np.zeros(3), self.matrix, np.array(self.distortion))
        return np.asarray(pixels[:, 0])

    def pixels_seen_by(self, pinhole: "Camera") -> Array:
        """For each pixel of a pinhole on the same axis, this camera's pixel: a map for `cv2.remap`, -10 where none."""
        rays = pinhole.rays().reshape(-1, 3).astype(np.float64)
        pixels = self.project(rays)
        # Past the calibrated field a distortion polynomial folds back, and would show the image twice.
        angles = np.radians(np.arange(0.0, 89.0, 0.25))
        outward = self.project(np.stack([np.sin(angles), 0 * angles, np.cos(angles)], -1))[:, 0]
        folds = np.flatnonzero(np.diff(outward) <= 0)
        if folds.size:
            pixels[rays[:, 2] < np.cos(angles[folds[0]])] = -10
        return np.asarray(pixels.clip(-10, 2 * MAX_SIDE_PX).reshape(pinhole.height, pinhole.width, 2), np.float32)

    def rays(self) -> Array:
        """Unit directions (height, width, 3) of the pixels, on the optical axes."""
        return _rays(self)

    def rays_through(self, pixels: Array) -> Array:
        """Unit directions (n, 3) of any points (n, 2) of the image."""
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        plane = undistort(pixels[:, None].astype(np.float64), self.matrix, np.array(self.distortion or (0.0,) * 4))[
            :, 0
        ]
        rays = np.hstack([plane, np.ones((len(plane), 1))])
        return np.asarray(rays / np.linalg.norm(rays, axis=-1, keepdims=True))


@dataclass(frozen=True)
class RectifiedCamera(Camera):
    """Rectification turns a stereo pair's images to face the same way."""

    rotation: tuple[float, ...] = (1, 0, 0, 0, 1, 0, 0, 0, 1)  # CameraInfo's R

    @property
    def image_from_lens(self) -> Array:
        return np.reshape(self.rotation, (3, 3))


_resized = lru_cache(maxsize=8)(Camera.resized)


@lru_cache(maxsize=8)
def _rays(camera: Camera) -> Array:
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1)
    return camera.rays_through(pixels.reshape(-1, 2)).astype(np.float32).reshape(camera.height, camera.width, 3)
