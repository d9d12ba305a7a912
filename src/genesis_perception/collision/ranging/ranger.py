"""Measures a range picture for each frame of one camera."""

import numpy as np
import onnxruntime

from genesis_perception.collision.ranging.cues import Cues
from genesis_perception.collision.ranging.lens import Lens, lens_for
from genesis_perception.collision.ranging.memory import Memory
from genesis_perception.collision.ranging.paint import Paint
from genesis_perception.collision.ranging.picture import RangePicture
from genesis_perception.collision.ranging.readings import with_readings
from synfly_core import Array
from synfly_core.frames import ORIGIN, rigid
from synfly_core.observation import Observation

_UNMEASURED_M, _METRES_PER_PX, _METRES_PER_SQUARED_PX = 0.6, 0.3, 0.05
_MEASURES_PAINT_M = 7.0


class _Run:
    """What is remembered of frames that share a lens and an epoch."""

    def __init__(self, lens: Lens, epoch: int) -> None:
        self.lens, self.epoch = lens, epoch
        self.cues, self.memory, self.paint = Cues(lens), Memory(lens.cells), Paint(lens.cells)


class Ranger:
    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session = session
        self._run: _Run | None = None

    def measure(self, observation: Observation, level_from_camera: Array) -> RangePicture:
        """A frame without a pose has only its look and its tilt to go by."""
        time_s, lens = observation.time_s, lens_for(observation.camera)
        if observation.world_from_camera is None:
            run, pose = _Run(lens, observation.epoch), rigid(level_from_camera, ORIGIN)
        else:
            run, pose = self._run_for(lens, observation.epoch), observation.world_from_camera
        image_rgb = lens.picture(observation.image_rgb)
        cues, baseline_px = run.cues.of(time_s, image_rgb, pose)
        remoteness = self._session.run(None, {"cues": cues[None]})[0][0]
        if np.isnan(remoteness).any():
            raise ArithmeticError("the range network gave NaN")
        depths_m = run.memory.joined(time_s, pose, remoteness)
        measured_to_m = _measured_to_m(baseline_px)
        depths_m = run.paint.recognised(time_s, image_rgb, pose, depths_m, measured_to_m > _MEASURES_PAINT_M)
        depths_m[0] = np.minimum(depths_m[0], measured_to_m)
        if observation.depth_m is not None:
            depths_m = with_readings(depths_m, lens.readings(observation.depth_m))
        return RangePicture(lens, depths_m, measured_to_m)

    def _run_for(self, lens: Lens, epoch: int) -> _Run:
        """Nothing is matched across a jump of the estimator, or a change of camera."""
        if self._run is None or (self._run.lens.source, self._run.epoch) != (lens.source, epoch):
            self._run = _Run(lens, epoch)
        return self._run


def _measured_to_m(baseline_px: float) -> float:
    """What is not measured is not free. Past this the network goes by looks, and a painted wall would fool it."""
    return _UNMEASURED_M + _METRES_PER_PX * baseline_px + _METRES_PER_SQUARED_PX * baseline_px**2
