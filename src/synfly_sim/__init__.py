"""The built-in simulator: worlds, the renderer and the quadcopter."""

from synfly_core.style import Style
from synfly_sim.world import World

__all__ = ["Style", "World"]
