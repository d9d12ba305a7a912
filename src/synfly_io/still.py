"""One frame of footage."""

from dataclasses import dataclass, field

from synfly_core import Array
from synfly_core.frames import IDENTITY
from synfly_io.dataset import as_objects


@dataclass(frozen=True)
class Still:
    image_rgb: Array
    depth_m: Array | None = None  # in the colour camera's view, at any resolution
    level_from_camera: Array = field(default_factory=lambda: IDENTITY)
    source: str = ""  # its file; with #frame for a video or a data set, and @stamp for a bag
    time_s: float | None = None
    classes: Array | None = None
    objects: Array = field(default_factory=as_objects)
