"""One frame of footage."""

from dataclasses import dataclass, field

from synfly_core import Array, Camera
from synfly_core.frames import IDENTITY
from synfly_core.observation import Observation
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
    world_from_camera: Array | None = None  # 4x4, where the footage has poses
    epoch: int = 0  # poses of different epochs share no world

    def observation(self, camera: Camera, with_depth: bool = False) -> Observation:
        camera, depth_m = camera.for_image(self.image_rgb), self.depth_m if with_depth else None
        return Observation(self.time_s or 0.0, self.image_rgb, camera, self.world_from_camera, depth_m, self.epoch)
