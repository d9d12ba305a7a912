"""Compiling the map's loops takes seconds, so it happens before any flight."""

from functools import cache

import numpy as np

from genesis_perception.collision.card import RANGE_CAMERA
from genesis_perception.collision.perception import Query
from genesis_perception.collision.ranging.lens import lens_for
from genesis_perception.collision.ranging.picture import RangePicture
from motion_primitives import Primitives
from synfly_core.frames import IDENTITY, ORIGIN, rigid
from synfly_core.observation import Observation
from synfly_core.state import VehicleState
from synfly_flight.mapping.errand import Errand
from synfly_flight.pilot.escape import sideways_mps2
from synfly_flight.pilot.navigator import Navigator


@cache
def compile_kernels() -> None:
    navigator, lens = Navigator(Primitives(), 0.2), lens_for(RANGE_CAMERA)
    picture = RangePicture(lens, np.full((3, lens.cells.height, lens.cells.width), 5.0, np.float32))
    errand = Errand(np.array([3.0, 0.0, 0.0]), (0.0, 0.0), 0.0, 0.5)
    for time_s in (0.0, 0.01, 0.1):
        seen = Observation(time_s, np.zeros(0), RANGE_CAMERA, rigid(IDENTITY, ORIGIN))
        query = Query(seen, IDENTITY, ORIGIN, ORIGIN[None], ORIGIN[None])
        guidance = navigator.step(picture, query, VehicleState(time_s, ORIGIN, IDENTITY, ORIGIN), errand)
    navigator.map.forget_rough()
    navigator.map.bar(guidance.route_m[1:])
    sideways_mps2(ORIGIN, np.ones(3), guidance.surroundings_m, 2.0, 3.0, 0.2)
