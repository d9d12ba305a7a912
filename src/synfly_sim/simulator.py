"""One simulated course: a scene, a quadcopter with its sensors, and a referee."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2

from synfly_core import Array, Camera
from synfly_core.frames import rotation_and_position
from synfly_core.observation import camera_pose
from synfly_core.state import VehicleState
from synfly_flight import Target
from synfly_sim.course import Course
from synfly_sim.depth_camera import sensed_depth
from synfly_sim.estimator import Estimator
from synfly_sim.look import draw_look
from synfly_sim.quadcopter import Quadcopter
from synfly_sim.referee import Referee
from synfly_sim.renderer import Renderer
from synfly_sim.scene import Scene

STEP_S = 1 / 60
_STEPS_PER_FRAME = 2


@dataclass(frozen=True)
class Picture:
    truth: VehicleState
    image_rgb: Array
    camera: Camera
    depth_m: Callable[[], Array | None]  # the truth, or a depth camera's readings if the course has one


@dataclass(frozen=True)
class Readings:
    """What the sensors deliver in one step. A picture is 33 to 83 ms old by then."""

    odometry: VehicleState
    specific_force_body_mps2: Array
    picture: Picture | None


class Simulation(Protocol):
    """What the `sim` node needs of the built-in simulator or of Gazebo."""

    paces_itself: bool  # whether `step` waits for its time
    course: Course
    scene: Scene
    referee: Referee

    @property
    def truth(self) -> VehicleState: ...

    def step(self, target: Target) -> Readings: ...


class Simulator:
    paces_itself = False

    def __init__(self, course: Course) -> None:
        self.course = course
        _, looks, air, errors, self._grain, self._depth_errors = course.streams()
        self.scene = course.scene()
        self._look, self._renderer = draw_look(self.scene, course.style, looks), Renderer(self.scene)
        self._quadcopter, self._estimator = Quadcopter(self.scene.start_m, air), Estimator(errors, course.drift)
        self._past: deque[VehicleState] = deque(maxlen=int(errors.integers(3, 7)))
        self._steps = 0
        self.referee = Referee(
            course.seed,
            self.scene.goal_m,
            self.scene,
            course.vehicle.vehicle_radius_m,
            course.speed_cap_mps,
            drift=course.drift,
        )

    @property
    def truth(self) -> VehicleState:
        return self._quadcopter.state

    def step(self, target: Target) -> Readings:
        self._quadcopter.step(target, STEP_S)
        self._steps += 1
        self._past.append(self.truth)
        due = self._steps % _STEPS_PER_FRAME == 0 and len(self._past) == self._past.maxlen
        return Readings(
            self._estimator.odometry(self.truth, STEP_S),
            self._estimator.specific_force_body_mps2(self.truth),
            self.picture(self._past[0]) if due else None,
        )

    def picture(self, state: VehicleState) -> Picture:
        rotation, position_m = rotation_and_position(camera_pose(state, self.course.vehicle))
        renderer = Renderer(self.scene.at(state.time_s)) if self.scene.moves else self._renderer
        shot = renderer.shoot(self.course.camera, position_m, rotation)
        image = renderer.colour(shot, self._look, self._grain)
        if self.course.grey:
            image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        if self.course.use_depth:
            sensed_m = sensed_depth(shot.depth_m, self._depth_errors)
            return Picture(state, image, shot.camera, lambda: sensed_m)
        return Picture(state, image, shot.camera, lambda: shot.depth_m)
