"""From a colour image and the vehicle's state to each primitive's probability of collision."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from genesis_perception.collision.card import TASK, CollisionSettings
from genesis_perception.collision.perception import Outlook, Query
from genesis_perception.collision.warp import Warp, view_of
from motion_primitives.grid import COUNT, checked_states
from synfly_core import Array, Camera, InputError
from synfly_core.arrays import checked_image
from synfly_core.frames import IDENTITY, ORIGIN, checked_pose
from synfly_core.model_file import open_model, provider_in_use
from synfly_core.observation import Observation
from synfly_core.resources import find_file, shipped
from synfly_core.yaml_file import validated

warp_for = lru_cache(maxsize=8)(Warp)


def find_collision_model(name_or_path: str | PathLike[str] | None) -> Path:
    """A model that answers from one frame. Of those, the one for the fast grid is `fast_collision`."""
    path = find_file(name_or_path, "models", ".onnx", default="collision")
    return path.with_stem("fast_collision") if path == shipped("models") / "fast.onnx" else path


class CollisionPredictor:
    task, takes_depth = TASK, False

    def __init__(self, path: Path, provider: str = "cpu") -> None:
        self._session, self.card = open_model(path, TASK, provider)
        self.settings = validated(CollisionSettings, self.card.settings, f"{path}: card")
        self.provider = provider_in_use(self._session)
        camera = self.card.camera
        try:  # the first run is the slow one, so it happens before any flight
            self.predict(np.zeros((camera.height, camera.width, 3), np.uint8), camera, ORIGIN, ORIGIN)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError(f"{path}: the network does not match its card ({error})") from error

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, provider: str = "cpu") -> "CollisionPredictor":
        """Load a model file, or a shipped model by name. Without a path, that is `collision`."""
        return cls(find_collision_model(path), provider)

    def predict(
        self,
        image_rgb: ArrayLike,
        camera: Camera,
        velocity_mps: ArrayLike,
        acceleration_mps2: ArrayLike,
        *,
        level_from_camera: ArrayLike = IDENTITY,
        camera_position_m: ArrayLike = ORIGIN,
        vehicle_radius_m: float | None = None,
    ) -> Array:
        """Return float32 (121,) for a state (3,), or (n, 121) for n states. Vectors are in the level frame."""
        image = checked_image(image_rgb)
        velocity, acceleration = checked_states(velocity_mps, acceleration_mps2)
        rotation, position = checked_pose(level_from_camera, camera_position_m)
        margin_m = self.settings.margin_m(vehicle_radius_m, position)
        if not velocity.size:
            return np.empty((0, COUNT), np.float32)
        states = np.atleast_2d(velocity, acceleration)
        observation = Observation.still(image, camera.for_image(image))
        probabilities = self.answer(Query(observation, rotation, position, *states, margin_m)).probabilities
        return probabilities.reshape(*velocity.shape[:-1], COUNT)

    def fresh(self) -> "CollisionPredictor":
        return self  # it remembers nothing

    def answer(self, query: Query) -> Outlook:
        observation = query.observation
        warped = warp_for(observation.camera, self.card.camera)(observation.image_rgb, query.level_from_camera)
        view = view_of(warped, self.card.camera, query.camera_position_m)
        states = network_states(query.velocity_mps, query.acceleration_mps2, query.margin_m)
        probabilities = self._session.run(None, {"image": warped[None], "states": states[None]})[0][0]
        probabilities[view.blocks(self.settings.primitives, query.velocity_mps, query.acceleration_mps2)] = 1.0
        # Past the speeds that it was trained on, a network's word is worth nothing.
        probabilities[np.hypot(states[:, 0], states[:, 1]) > self.settings.trained_speed_mps] = 1.0
        return Outlook(probabilities, view)


def network_states(velocity_mps: Array, acceleration_mps2: Array, margin_m: Array | float) -> Array:
    """A network's second input, (n, 5): x and y of the velocity, x and y of the acceleration, and the margin."""
    states = np.empty((len(velocity_mps), 5), np.float32)
    states[:, :2], states[:, 2:4], states[:, 4:] = velocity_mps[:, :2], acceleration_mps2[:, :2], margin_m
    return states
