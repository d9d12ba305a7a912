"""Pictures with a drone whose place is known."""

import numpy as np
from scenes import EYE_M, photograph, world_with

from synfly_core.frames import IDENTITY, ORIGIN
from synfly_core.state import VehicleState
from synfly_sim.leader import Leader
from synfly_sim.turntable.multirotors import multirotor

MESH = multirotor("kit_450", np.random.default_rng(123))


def picture_with_drone(camera, ahead_m, left_m=0.0, up_m=0.5):
    """From a level camera in open country."""
    image, depth_m = photograph(world_with(), camera)
    state = VehicleState(0.0, EYE_M + np.array([ahead_m, left_m, up_m]), IDENTITY, ORIGIN)
    return Leader(MESH, [state]).drawn(0.0, image, depth_m, camera, EYE_M, IDENTITY)[0]
