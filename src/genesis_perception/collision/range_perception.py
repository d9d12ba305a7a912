"""The perception that flies: it measures range by motion, and takes the probabilities from that."""

import copy
from pathlib import Path

import numpy as np

from genesis_perception.collision.card import RANGE_TASK, RangeSettings
from genesis_perception.collision.perception import Outlook, Query
from genesis_perception.collision.ranging.picture import RangePicture
from genesis_perception.collision.ranging.ranger import Ranger
from genesis_perception.collision.ranging.risk import collision_probabilities
from motion_primitives.view import view_through
from synfly_core import InputError
from synfly_core.frames import IDENTITY, ORIGIN, rigid
from synfly_core.model_file import open_model, provider_in_use
from synfly_core.observation import Observation
from synfly_core.yaml_file import validated


class RangePerception:
    task, takes_depth = RANGE_TASK, True

    def __init__(self, path: Path, provider: str = "cpu") -> None:
        self._session, self.card = open_model(path, RANGE_TASK, provider)
        self.settings = validated(RangeSettings, self.card.settings, f"{path}: card")
        self.provider = provider_in_use(self._session)
        self.ranger = Ranger(self._session)
        try:
            self.fresh()._warm_up()
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError(f"{path}: the network does not match its card ({error})") from error

    def fresh(self) -> "RangePerception":
        other = copy.copy(self)
        other.ranger = Ranger(self._session)
        return other

    def answer(self, query: Query) -> Outlook:
        return self.outlook(self.ranger.measure(query.observation, query.level_from_camera), query)

    def outlook(self, picture: RangePicture, query: Query) -> Outlook:
        """The answer for a frame that has been measured."""
        view = view_through(picture.lens.cells, query.level_from_camera, query.camera_position_m)
        return Outlook(collision_probabilities(picture, query, self.settings.primitives), view, picture)

    def _warm_up(self) -> None:
        """The first frames compile the loops, which takes seconds, so that happens before any flight."""
        camera = self.card.camera
        image = np.random.default_rng(0).integers(256, size=(camera.height, camera.width, 3), dtype=np.uint8)
        for step in (0.0, 0.1):
            observation = Observation(step, image, camera, rigid(IDENTITY, np.array([0.0, step, 0.0])))
            self.answer(Query(observation, IDENTITY, ORIGIN, ORIGIN[None], ORIGIN[None]))
