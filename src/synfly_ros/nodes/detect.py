"""The `detect` node: wiring around the spotter."""

import json
import threading
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import ColorRGBA, Header, String
from visualization_msgs.msg import Marker, MarkerArray

from mav_detector.detector import TASK, Detector
from mav_detector.drawing import draw_detections
from mav_detector.messages import detection_array
from mav_detector.spotter import Sighting, Spotter
from synfly_core import Array, Camera, InputError
from synfly_core.state import StateHistory, is_optical
from synfly_core.twist import TwistCheck
from synfly_io.motion_messages import child_frame_of, frame_of, state_from_odometry, time_of
from synfly_ros.nodes.viewer import ViewerNode, model_for
from synfly_ros.runtime.messages import message_type, messages
from synfly_ros.runtime.node import OK, RELIABLE, STREAM, WARN
from synfly_ros.runtime.parameters import DetectParameters

_ODOMETRY_FRESH_S = 0.25


class DetectNode(ViewerNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("detect", **options)
        self._settings = settings = self.read_parameters(DetectParameters)
        detector = Detector.load(model_for(TASK, settings.detector_model, settings.model), settings.provider)
        self._spotter, self._provider = Spotter(detector, settings), detector.provider
        self._lock, self._history, self._world = threading.Lock(), StateHistory(), ("", 0)  # its name, and its jumps
        self.vision = messages
        self.detections = (
            self.create_publisher(message_type("vision_msgs/msg/Detection2DArray"), "detections", RELIABLE)
            if find_spec("vision_msgs")
            else None
        )
        self._tracks = self.create_publisher(String, "mav_tracks", RELIABLE)
        self._poses = self.create_publisher(PoseArray, "mav_poses", RELIABLE)
        self._markers = self.create_publisher(MarkerArray, "mav_markers", 1)
        self._goal = self.create_publisher(PoseStamped, "goal_pose", RELIABLE) if settings.follow_distance_m else None
        self._twist = TwistCheck()
        self.create_subscription(Odometry, "odometry", self._on_odometry, STREAM)
        self.watch(settings)
        missing = "" if self.detections else "; vision_msgs is not installed, so the boxes are on mav_tracks alone"
        self.get_logger().info(f"provider {self._provider}{missing}")

    def _on_odometry(self, message: Odometry) -> None:
        state = state_from_odometry(message, self.now_s(), self._settings.twist_frame)
        with self._lock:
            if state.valid and not is_optical(child_frame_of(message), state):
                state = self._twist.mended(state)
                jumped = self._history.newest is not None and state.jumped_from(self._history.newest)
                self._world = frame_of(message), self._world[1] + jumped
                (self._history.restart if jumped else self._history.add)(state)

    def look(self, message: Any, image_rgb: Array) -> None:
        header, time_s, camera = message.header, time_of(message, self.now_s()), self.camera_input.camera
        with self._lock:
            state, world = self._history.at(time_s), self._world
        state = state if state and abs(state.time_s - time_s) < _ODOMETRY_FRESH_S else None
        try:
            camera = camera.for_image(image_rgb) if isinstance(camera, Camera) else camera
        except InputError as error:
            camera = str(error)
        sightings, goal = self._spotter.step(
            time_s, image_rgb, camera if isinstance(camera, Camera) else None, state, world
        )
        placed = Header(stamp=header.stamp, frame_id=world[0]) if state and self._settings.drone_width_m else header
        if self._goal and goal:
            self._goal.publish(messages.pose(placed, goal.position_m, goal.yaw_rad))
        self._publish(header, placed, time_s, sightings)
        if self.debug_image.get_subscription_count():
            drawn = draw_detections(
                image_rgb, [item.detection for item in sightings], [item.track_id for item in sightings]
            )
            self.debug_image.publish(messages.image(header, drawn))
        values = {
            "drones": len(sightings),
            "provider": self._provider,
            "latency_ms": round(1000 * (self.now_s() - time_s), 1),
        }
        if isinstance(camera, str):
            self.report(WARN, f"boxes without bearings: {camera}", values)
        elif self._goal and not state:
            self.report(WARN, "not following: odometry is missing, or stamped by another clock", values)
        else:
            self.report(
                OK, goal.reason if goal else "looking for a drone to follow" if self._goal else "detecting", values
            )

    def _publish(self, header: Header, placed: Header, time_s: float, sightings: list[Sighting]) -> None:
        if self.detections:
            self.detections.publish(detection_array(self.vision, header, sightings))
        drones = [sighting.summary() for sighting in sightings]
        self._tracks.publish(
            String(data=json.dumps({"stamp_s": time_s, "frame_id": placed.frame_id, "drones": drones}))
        )
        places = [place for sighting in sightings if (place := sighting.place_optical) is not None]
        self._poses.publish(PoseArray(header=header, poses=[messages.pose(header, place).pose for place in places]))
        if self._markers.get_subscription_count():
            drawn = [
                marker
                for sighting in sightings
                for marker in _markers(placed, sighting, self._settings.drone_width_m or 0.05)
            ]
            self._markers.publish(MarkerArray(markers=[Marker(header=placed, action=Marker.DELETEALL), *drawn]))


def _markers(header: Header, sighting: Sighting, width_m: float) -> list[Marker]:
    """A ball with its track's id, and a line to where it will be in a second."""
    place = sighting.place_optical if sighting.position_m is None else sighting.position_m
    if place is None:
        return []
    shared = {"header": header, "id": sighting.track_id, "color": ColorRGBA(r=1.0, g=0.25, b=0.8, a=0.8)}
    pose, size = messages.pose(header, place).pose, messages.vector(np.full(3, width_m))
    markers = [
        Marker(ns="drones", type=Marker.SPHERE, pose=pose, scale=size, **shared),
        Marker(
            ns="names",
            type=Marker.TEXT_VIEW_FACING,
            pose=pose,
            scale=size,
            text=f"{sighting.detection.label} {sighting.track_id}",
            **shared,
        ),
    ]
    if sighting.velocity_mps is not None:
        ends = [messages.point(place), messages.point(place + sighting.velocity_mps)]
        markers.append(
            Marker(
                ns="velocities", type=Marker.LINE_LIST, points=ends, scale=messages.vector(np.full(3, 0.03)), **shared
            )
        )
    return markers
