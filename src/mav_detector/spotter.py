"""Joins the detector, the tracker and the follower. The node and the simulator both drive this one object."""

import math
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from pydantic import Field, model_validator

from mav_detector.detector import Detection, Detector
from mav_detector.follower import Follower, FollowingGoal
from mav_detector.tracker import Tracker
from synfly_core import Array, Camera
from synfly_core.camera import GUESSED_FOV_DEG
from synfly_core.frames import ORIGIN, rotation_and_position
from synfly_core.observation import camera_pose
from synfly_core.state import VehicleState
from synfly_core.vehicle import Vehicle

_LEADER_PX = 48
_FAINT_SHARE = 0.55  # of the threshold, down to which a detection keeps a track alive


class SpotterSettings(Vehicle):
    detection_threshold: float = Field(default=0.0, ge=0, lt=1)  # 0 is the model's
    drone_width_m: float = Field(default=0.0, ge=0, le=20)  # 0 is unknown
    follow_distance_m: float = Field(default=0.0, ge=0, le=100)  # 0 does not follow

    @model_validator(mode="after")
    def _can_follow(self) -> "SpotterSettings":
        if self.follow_distance_m and not self.drone_width_m:
            raise ValueError("follow_distance_m needs drone_width_m, since a range comes from the drone's size")
        if 0 < self.follow_distance_m < (least_m := 1 + self.drone_width_m + 2 * self.vehicle_radius_m):
            raise ValueError(f"follow_distance_m must be at least {least_m:g} for drones of these sizes")
        return self


@dataclass(frozen=True)
class Sighting:
    """One drone in one frame. What the inputs cannot tell is None."""

    detection: Detection
    track_id: int
    direction_optical: Array | None  # with a calibration
    range_m: float | None = None  # with the drone's width as well
    position_m: Array | None = None  # in the odometry's world, or without odometry on the optical axes
    velocity_mps: Array | None = None

    @property
    def place_optical(self) -> Array | None:
        """In metres; or without a range, at a distance of 1."""
        return None if self.direction_optical is None else self.direction_optical * (self.range_m or 1.0)

    def summary(self) -> dict[str, Any]:
        about: dict[str, Any] = {**vars(self.detection), "track_id": self.track_id}
        if self.direction_optical is not None:
            right, down, ahead = self.direction_optical.tolist()
            about |= {"azimuth_rad": round(math.atan2(-right, ahead), 4), "elevation_rad": round(math.asin(-down), 4)}
        measured = {"range_m": self.range_m, "position_m": self.position_m, "velocity_mps": self.velocity_mps}
        return about | {name: np.round(value, 3).tolist() for name, value in measured.items() if value is not None}


class Spotter:
    def __init__(self, detector: Detector, settings: SpotterSettings) -> None:
        self._detector, self._settings = detector, settings
        self._tracker, self._follower = Tracker(settings.drone_width_m), Follower(settings.follow_distance_m)
        self._world: object = None

    def step(
        self,
        time_s: float,
        image_rgb: Array,
        camera: Camera | None,
        state: VehicleState | None = None,
        world: object = None,
    ) -> tuple[list[Sighting], FollowingGoal | None]:
        """`state` is the vehicle's at `time_s`. `world` changes whenever the odometry jumps."""
        settings, height, width = self._settings, *image_rgb.shape[:2]
        threshold = settings.detection_threshold or self._detector.settings.threshold
        found = self._found(image_rgb, camera, _FAINT_SHARE * threshold)
        clear = sum(detection.score >= threshold for detection in found)
        if (current := (world, state is None, camera is None)) != self._world:
            self._world, self._tracker.tracks = current, []
            self._follower.forget()
        lens = (
            camera.for_image(image_rgb) if camera else Camera.from_fov(max(width, 2), max(height, 2), GUESSED_FOV_DEG)
        )
        attitude, origin_m = None, ORIGIN
        if state:
            attitude, origin_m = rotation_and_position(camera_pose(state, settings, camera))
        sightings = []
        for track in self._tracker.update(time_s, found[:clear], lens, attitude, origin_m, found[clear:]):
            measured = (
                (math.dist(track.position_m, origin_m), track.position_m, track.velocity_mps)
                if camera and settings.drone_width_m
                else ()
            )
            sightings.append(
                Sighting(track.detection, track.id, track.direction_optical if camera else None, *measured)
            )
        if not (settings.follow_distance_m and camera and state):
            return sightings, None
        return sightings, self._follower.goal(replace(state, time_s=time_s), self._tracker.tracks)

    def _found(self, image_rgb: Array, camera: Camera | None, threshold: float) -> list[Detection]:
        """A leader that would be too few pixels to be told from clutter is looked for in an enlarged image."""
        settings, zoom = self._settings, 1.0
        if settings.follow_distance_m and camera:
            leader_px = camera.for_image(image_rgb).fx * settings.drone_width_m / settings.follow_distance_m
            zoom = min(max(_LEADER_PX / leader_px, 1.0), 2.0)
        found = self._detector.detect(
            cv2.resize(image_rgb, None, fx=zoom, fy=zoom) if zoom > 1 else image_rgb, threshold
        )
        return [replace(item, box_xyxy=tuple(np.divide(item.box_xyxy, zoom).tolist())) for item in found]
