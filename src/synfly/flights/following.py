"""A simulated flight behind another drone, which the vehicle knows of only through its camera and the detector."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mav_detector import Detector
from mav_detector.drawing import draw_detections
from mav_detector.spotter import Spotter, SpotterSettings
from synfly.flights.flight import Flight
from synfly.flights.flight_log import FlightLog
from synfly_core import Array, Camera, InputError
from synfly_core.frames import rotation_and_position
from synfly_core.observation import camera_pose
from synfly_core.yaml_file import validated
from synfly_flight import Command, events
from synfly_sim.course import Course
from synfly_sim.leader import Leader
from synfly_sim.referee import GOAL_M, Referee, Verdict
from synfly_sim.simulator import STEP_S, Picture
from synfly_sim.turntable.multirotors import TYPES, multirotor

_LEADER_PACE = 0.55  # of the follower's cap
_WAIT_S = 1.0
_LEADERS = [name for name, build in TYPES.items() if 0.4 <= build.width_m <= 0.8]
_LEADER_STREAM = 2
_SLACK_M, _SLACK_S = 1.5, 10.0

_detector = cache(Detector.load)


@dataclass(frozen=True)
class FollowingVerdict(Verdict):
    """Its goal is to be with the leader at the course's end."""

    leader_in_view: float  # the share of frames
    mean_gap_m: float


class FollowingFlight(Flight):
    def __init__(self, course: Course, model: str | None, log: FlightLog | None = None) -> None:
        super().__init__(course, model, log)
        assert course.follow_m
        least_m = course.follow_m + 2 * _SLACK_M + GOAL_M  # or it would start at its goal
        if course.world.course_m < least_m:
            raise InputError(f"following at {course.follow_m:g} m needs a course of {least_m:g} m or more")
        self._leader, self._distance_m = _leader(course, course.follow_m), course.follow_m
        width = {"drone_width_m": self._leader.mesh.width_m, "follow_distance_m": course.follow_m}
        self._spotter = Spotter(
            _detector(), validated(SpotterSettings, course.vehicle.model_dump() | width, "--follow")
        )
        self.stack.take(events.GoalRefused(self.simulator.truth.time_s, "no drone to follow"))
        self._seen: list[tuple[bool, float]] = []
        end, rules = (
            self._leader.path[-1],
            (self.simulator.scene, course.vehicle.vehicle_radius_m, course.speed_cap_mps),
        )
        self.simulator.referee = Referee(
            course.seed,
            end.position_m,
            *rules,
            goal_radius_m=course.follow_m + _SLACK_M,
            allowed_s=end.time_s + _SLACK_S,
        )

    def run(self) -> FollowingVerdict:
        verdict, (in_view, gap_m) = super().run(), np.mean(self._seen, 0).round(3).tolist()
        return FollowingVerdict(**vars(verdict), leader_in_view=in_view, mean_gap_m=gap_m)

    def _answer_picture(self, now_s: float, picture: Picture, shown_rgb: Array | None = None) -> Command:
        truth, vehicle, depth_m = picture.truth, self.simulator.course.vehicle, picture.depth_m()
        assert depth_m is not None
        rotation, position_m = rotation_and_position(camera_pose(truth, vehicle))
        image, in_view = self._leader.drawn(
            truth.time_s, picture.image_rgb, depth_m, picture.camera, position_m, rotation
        )
        self._seen.append((in_view, gap_m := math.dist(self._leader.at(truth.time_s).position_m, truth.position_m)))
        if gap_m < vehicle.vehicle_radius_m + self._leader.mesh.radius_m:
            self.simulator.referee.touch()
        sightings, goal = self._spotter.step(truth.time_s, image, picture.camera, self.stack.history.at(truth.time_s))
        if goal:
            self.stack.take(events.FollowGoal(now_s, goal.position_m, goal.yaw_rad, self._distance_m))
        shown = (
            draw_detections(image, [item.detection for item in sightings], [item.track_id for item in sightings])
            if self._log
            else None
        )
        return super()._answer_picture(now_s, replace(picture, image_rgb=image), shown)


def _leader(course: Course, head_start_m: float) -> Leader:
    """It flies the same course by the true depth, with a head start."""
    pace = replace(
        course,
        speed_cap_mps=max(_LEADER_PACE * course.speed_cap_mps, 0.5),
        camera=Camera.from_fov(64, 48, 90),
        follow_m=None,
    )
    flight, states = Flight(pace, "oracle"), []
    while not flight.simulator.referee.verdict:
        flight.step()
        states.append(flight.simulator.truth)
    start_m = flight.simulator.scene.start_m
    first = next(
        (index for index, state in enumerate(states) if math.dist(state.position_m, start_m) >= 0.75 * head_start_m), -1
    )
    states = [states[first]] * round(_WAIT_S / STEP_S) + states[first:]
    rng = np.random.default_rng([course.seed, _LEADER_STREAM])
    return Leader(
        multirotor(str(rng.choice(_LEADERS)), rng),
        [replace(state, time_s=index * STEP_S) for index, state in enumerate(states)],
    )
