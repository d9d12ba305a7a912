"""What every other package stands on: cameras, frames, vehicle state, model files and safe output."""

from importlib import import_module
from typing import TYPE_CHECKING

from synfly_core.errors import InputError

__all__ = ["Array", "Camera", "InputError"]

if TYPE_CHECKING:
    from synfly_core.arrays import Array
    from synfly_core.camera import Camera
else:

    def __getattr__(name: str) -> object:
        """These load on first use, so that `synfly --help` waits for neither NumPy nor OpenCV."""
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module("synfly_core.camera"), name)
