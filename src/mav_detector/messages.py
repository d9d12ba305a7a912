"""Sightings as vision_msgs 4, which Humble and later have."""

from collections.abc import Sequence
from typing import Any

from mav_detector.spotter import Sighting
from synfly_io.message_builder import MessageBuilder


def detection_array(build: MessageBuilder, header: Any, sightings: Sequence[Sighting]) -> Any:
    """A hypothesis has a pose, on the optical axes, only where the range is known."""
    detections = []
    for sighting in sightings:
        found, (left, top, right, bottom) = sighting.detection, sighting.detection.box_xyxy
        middle = build.new("vision_msgs/Point2D", x=(left + right) / 2, y=(top + bottom) / 2)
        box = build.new(
            "vision_msgs/BoundingBox2D",
            center=build.new("vision_msgs/Pose2D", position=middle),
            size_x=right - left,
            size_y=bottom - top,
        )
        guess = build.new("vision_msgs/ObjectHypothesis", class_id=found.label, score=found.score)
        result = build.new("vision_msgs/ObjectHypothesisWithPose", hypothesis=guess)
        if sighting.range_m and sighting.place_optical is not None:
            result.pose.pose = build.pose(header, sighting.place_optical).pose
        detections.append(
            build.new("vision_msgs/Detection2D", header=header, results=[result], bbox=box, id=str(sighting.track_id))
        )
    return build.new("vision_msgs/Detection2DArray", header=header, detections=detections)
