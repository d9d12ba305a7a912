"""Range and collision probabilities from a moving camera's frames, for use from Python."""

import math
from dataclasses import replace
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from genesis_perception.collision.perception import Query
from genesis_perception.collision.range_perception import RangePerception
from genesis_perception.collision.ranging.picture import SHARES, RangePicture
from motion_primitives.grid import COUNT, checked_states
from synfly_core import Array, Camera, InputError
from synfly_core.arrays import checked_depth, checked_image
from synfly_core.frames import ORIGIN, checked_pose, checked_rigid, tilt_of
from synfly_core.observation import Epochs, Observation
from synfly_core.resources import find_file


class SequencePredictor:
    def __init__(self, camera: Camera, perception: RangePerception) -> None:
        self._camera, self._perception, self._epochs = camera, perception, Epochs()
        self.card, self.settings, self.provider = perception.card, perception.settings, perception.provider
        self._newest: tuple[Observation, Array, RangePicture] | None = None

    @classmethod
    def load(
        cls, camera: Camera, path: str | PathLike[str] | None = None, provider: str = "cpu"
    ) -> "SequencePredictor":
        """Load a model file, or a shipped model by name. Without a path, that is `range`."""
        if not isinstance(camera, Camera):
            raise InputError(f"camera must be a Camera, not {type(camera).__name__}")
        return cls(camera, RangePerception(find_file(path, "models", ".onnx", default="range"), provider))

    def update(
        self, time_s: float, image_rgb: ArrayLike, world_from_camera: ArrayLike, depth_m: ArrayLike | None = None
    ) -> None:
        """Take a frame and its 4x4 pose. The world's z is up, and the camera's axes are x forward, y left and z up.

        `depth_m` is a depth camera's image of the same view. A frame that a later one has overtaken is dropped.
        """
        image, pose = checked_image(image_rgb), checked_rigid("world_from_camera", world_from_camera)
        camera, readings_m = self._camera.for_image(image), None if depth_m is None else checked_depth(depth_m)
        if readings_m is not None:
            self._camera.for_image(readings_m)
        if not math.isfinite(time_s):
            raise InputError(f"time_s must be a finite number, not {time_s}")
        if self._epochs.is_overtaken(time_s):
            return
        observation = Observation(float(time_s), image, camera, pose, readings_m, self._epochs.of(time_s, pose))
        tilt = tilt_of(pose[:3, :3])
        picture = self._perception.ranger.measure(observation, tilt)
        self._newest = replace(observation, depth_m=None), tilt, picture

    def predict(
        self,
        velocity_mps: ArrayLike,
        acceleration_mps2: ArrayLike,
        *,
        level_from_camera: ArrayLike | None = None,
        camera_position_m: ArrayLike = ORIGIN,
        vehicle_radius_m: float | None = None,
    ) -> Array:
        """Return float32 (121,) for a state (3,), or (n, 121) for n states, at the newest frame's pose.

        Vectors are in the level frame, whose x is the camera's heading unless `level_from_camera` says otherwise.
        """
        observation, tilt, picture = self._measured()
        velocity, acceleration = checked_states(velocity_mps, acceleration_mps2)
        rotation, position = checked_pose(tilt if level_from_camera is None else level_from_camera, camera_position_m)
        margin_m = self.settings.margin_m(vehicle_radius_m, position)
        if not velocity.size:
            return np.empty((0, COUNT), np.float32)
        query = Query(observation, rotation, position, *np.atleast_2d(velocity, acceleration), margin_m)
        return self._perception.outlook(picture, query).probabilities.reshape(*velocity.shape[:-1], COUNT)

    def depth_m(self) -> Array:
        """The newest frame's likely depth along the optical axis: float32, at the image's size."""
        return self._measured()[2].in_source(SHARES[1])

    def interval_m(self) -> tuple[Array, Array]:
        """The depths that the truth lies between 9 times in 10, each like `depth_m()`."""
        picture = self._measured()[2]
        return picture.in_source(SHARES[0]), picture.in_source(SHARES[2])

    def _measured(self) -> tuple[Observation, Array, RangePicture]:
        if self._newest is None:
            raise InputError("there is no frame yet: call update first")
        return self._newest
