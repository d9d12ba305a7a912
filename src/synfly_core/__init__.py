"""What every other package stands on: cameras, frames, vehicle state, model files and safe output."""

from synfly_core.arrays import Array
from synfly_core.camera import Camera
from synfly_core.errors import InputError

__all__ = ["Array", "Camera", "InputError"]
