"""What `avoid` shows of each frame. Pictures and markers are drawn only while someone subscribes."""

import math
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from genesis_perception.collision.overlay import draw_primitives, risk_colours
from motion_primitives.grid import COUNT, SIDE
from synfly_core import Array, Camera
from synfly_core.frames import yaw_rotation
from synfly_flight import Command, FlightStack, Sight
from synfly_io.image_messages import rgb_from_message
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import RELIABLE, SynflyNode

_MARKER_STRIDE, _PLAN_STRIDE = 6, 2
_MAP_PERIOD_S = 0.2


class AvoidDisplay:
    def __init__(self, node: SynflyNode, stack: FlightStack) -> None:
        self._stack, self._primitives = stack, stack.perception.settings.primitives
        self._grid = node.create_publisher(Image, "collision_probability", RELIABLE)
        self._markers = node.create_publisher(MarkerArray, "primitives", 1)
        self._picture = node.create_publisher(Image, "debug_image", 1)
        self._range = node.create_publisher(Image, "range_image", 1)
        self._map = node.create_publisher(PointCloud2, "local_map", 1)
        self._plan = node.create_publisher(Path, "plan", 1)
        self._mapped_s = -math.inf

    def show(self, frame: Any, world_frame: str, camera: Camera | str, sight: Sight, command: Command) -> None:
        """Where there is no prediction, as without a calibration, everything shows as blocked."""
        header = frame.header
        probabilities = np.ones(COUNT, np.float32) if sight.probabilities is None else sight.probabilities
        self._grid.publish(messages.image(header, probabilities.reshape(SIDE, SIDE)))
        if sight.picture and self._range.get_subscription_count():
            self._range.publish(messages.image(header, sight.picture.small()))
        if self._picture.get_subscription_count():
            self._picture.publish(messages.image(header, self._drawn(rgb_from_message(frame), camera, sight, command)))
        if sight.guidance and abs(sight.time_s - self._mapped_s) >= _MAP_PERIOD_S:
            self._mapped_s = sight.time_s
            self._show_map(Header(stamp=header.stamp, frame_id=world_frame), sight.guidance.route_m)
        if self._markers.get_subscription_count() and sight.state:
            state, turn = sight.state, yaw_rotation(sight.state.yaw_rad)
            paths = self._primitives.rollouts(state.velocity_world_mps @ turn, state.acceleration_world_mps2 @ turn)
            paths = state.position_m + paths[:, ::-_MARKER_STRIDE] @ turn.T[:2]
            world = Header(stamp=header.stamp, frame_id=world_frame)
            self._markers.publish(_markers(world, paths, probabilities, command.primitive))

    def _show_map(self, header: Header, route_m: Array) -> None:
        if self._map.get_subscription_count():
            self._map.publish(messages.cloud(header, self._stack.navigator.map.solid_m()))
        if self._plan.get_subscription_count():
            self._plan.publish(messages.path(header, route_m[::-_PLAN_STRIDE][::-1]))

    def _drawn(self, image_rgb: Array, camera: Camera | str, sight: Sight, command: Command) -> Array:
        if isinstance(camera, Camera) and sight.probabilities is not None:
            chosen = None if command.primitive is None else self._primitives.targets_mps2[command.primitive]
            query = self._stack.query(sight, image_rgb, camera)
            picture = draw_primitives(query, self._primitives, sight.probabilities, chosen)
        else:
            picture = image_rgb.copy()
        picture[:22] //= 3
        caption = f"{command.mode.value}: {command.reason}"
        return cv2.putText(picture, caption, (6, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)


def _markers(header: Header, paths_m: Array, probabilities: Array, chosen: int | None) -> MarkerArray:
    every = Marker(header=header, ns="primitives", type=Marker.LINE_LIST)
    every.scale.x = 0.01
    for path, (red, green, blue) in zip(paths_m, (risk_colours(probabilities) / 255).tolist(), strict=True):
        ends = [messages.point(place) for place in path]
        every.points.extend(end for segment in pairwise(ends) for end in segment)
        every.colors.extend([ColorRGBA(r=red, g=green, b=blue, a=0.7)] * (2 * len(ends) - 2))
    best = Marker(header=header, ns="chosen", type=Marker.LINE_STRIP, color=ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0))
    best.scale.x = 0.04
    if chosen is None:
        best.action = Marker.DELETE
    else:
        best.points = [messages.point(place) for place in paths_m[chosen]]
    return MarkerArray(markers=[every, best])
