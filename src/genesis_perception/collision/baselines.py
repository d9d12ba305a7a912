"""Stand-ins for a network that bound what one can do in simulation. They never fly a real vehicle."""

import numpy as np

from genesis_perception.collision.card import FAST, MODEL_CAMERA, CollisionSettings
from genesis_perception.collision.perception import Outlook, Query
from genesis_perception.collision.predictor import warp_for
from genesis_perception.collision.warp import view_of
from motion_primitives import FREE
from motion_primitives.labels import DepthFrame
from synfly_core import InputError

_UNLIMITED = {"max_speed_mps": 20.0, "max_margin_m": 2.0, "camera_height_m": (0.0, 1000.0)}


class Blind:
    """Sees no obstacle: every primitive in view is free."""

    provider = "none"
    task, takes_depth = "baseline", True

    def __init__(self, speed_cap_mps: float = 0.0) -> None:
        """It takes the grid of the shipped model that would fly under this cap."""
        usual = CollisionSettings()
        self.settings = (usual if speed_cap_mps <= usual.max_speed_mps else FAST).model_copy(update=_UNLIMITED)

    def fresh(self) -> "Blind":
        return self

    def answer(self, query: Query) -> Outlook:
        observation = query.observation
        warped = warp_for(observation.camera, MODEL_CAMERA)(observation.image_rgb, query.level_from_camera)
        view = view_of(warped, MODEL_CAMERA, query.camera_position_m)
        blocked = view.blocks(self.settings.primitives, query.velocity_mps, query.acceleration_mps2)
        return Outlook(blocked.astype(np.float32), view)


class Oracle(Blind):
    """Answers with the true labels, from the observation's depth."""

    def answer(self, query: Query) -> Outlook:
        observation = query.observation
        if observation.depth_m is None:
            raise InputError("the oracle needs depth, and none has come")
        blind = super().answer(query)
        frame = DepthFrame(observation.depth_m, observation.camera, query.level_from_camera, query.camera_position_m)
        labels = frame.labels(self.settings.primitives, query.velocity_mps, query.acceleration_mps2, query.margin_m)
        return Outlook(np.maximum(blind.probabilities, labels != FREE), blind.view)


BASELINES = {"blind": Blind, "oracle": Oracle}
