"""The built-in simulator: worlds, the renderer and the quadcopter."""

from synfly_sim.look import Style
from synfly_sim.world import World

__all__ = ["Style", "World"]
