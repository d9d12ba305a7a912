import json

import numpy as np
import pytest
from drones import MESH, picture_with_drone
from geometry_msgs.msg import PoseArray, PoseStamped
from rig import CAMERA, Rig
from scenes import photograph
from sensor_msgs.msg import Image
from std_msgs.msg import String
from vision_types import BUILDER, Wire
from visualization_msgs.msg import MarkerArray

from genesis_perception.collision.baselines import Blind
from synfly_core import Camera
from synfly_io.image_messages import pixels_from_message
from synfly_ros.nodes.avoid import AvoidNode
from synfly_ros.nodes.detect import DetectNode
from synfly_ros.nodes.segment import SegmentNode
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import spinning
from synfly_sim import Style, World

SHARP = CAMERA.at_width(320)


@pytest.fixture
def start(graph, stack):
    def start(*makers, **parameters):
        graph(**parameters)
        rig = Rig()
        rig.speed, rig.nodes = 0.0, [make() for make in makers]
        rig.spin = stack.enter_context(spinning(rig, *rig.nodes))
        for topic, kind in {"mav_tracks": String, "mav_poses": PoseArray, "goal_pose": PoseStamped}.items():
            rig.listen(topic, kind)
        return rig

    return start


def showing(picture, *dropped):
    def spoil(sent):
        sent["image"] = messages.image(sent["image"].header, picture)
        for topic in dropped:
            del sent[topic]

    return spoil


def test_boxes_bearings_range_and_markers(start):
    rig = start(DetectNode, drone_width_m=MESH.width_m)
    rig.yaw, rig.spoil = np.pi / 2, showing(picture_with_drone(SHARP, 5, 1, 0.5))
    rig.nodes[0].vision, rig.nodes[0].detections = BUILDER, (wire := Wire())
    rig.listen("mav_markers", MarkerArray)
    rig.listen("detect/debug_image", Image)
    rig.until(lambda: len(rig.heard["mav_tracks"]) > 15)
    tracks, poses = json.loads(rig.next("mav_tracks").data), rig.next("mav_poses")
    (drone,), (pose,), (detection,) = tracks["drones"], poses.poses, wire[-1].detections
    assert (drone["azimuth_rad"], drone["elevation_rad"]) == pytest.approx((np.arctan(0.2), 0.098), abs=0.02)
    assert (tracks["frame_id"], drone["position_m"]) == ("odom", pytest.approx((-1, 5, 2), rel=0.3))
    assert drone["velocity_mps"] == pytest.approx((0, 0, 0), abs=0.1)
    assert (poses.header.frame_id, (pose.position.x, pose.position.y, pose.position.z)) == (
        "camera",
        pytest.approx((-1, -0.5, 5), rel=0.3),
    )
    centre, (result,) = detection.bbox.center.position, detection.results
    assert (centre.x, centre.y, detection.bbox.size_x) == pytest.approx(
        (128, 104, drone["box_xyxy"][2] - drone["box_xyxy"][0]), abs=3
    )
    assert (detection.id, result.hypothesis.class_id, wire[-1].header.frame_id) == (
        str(drone["track_id"]),
        "drone",
        "camera",
    )
    assert result.pose.pose.position.z == pytest.approx(pose.position.z, abs=0.1)
    assert {marker.ns for marker in rig.next("mav_markers").markers} >= {"drones", "names", "velocities"}
    assert rig.next("detect/debug_image").width == 320
    assert not rig.heard["goal_pose"]


def test_boxes_need_no_calibration_and_a_bad_frame_ends_nothing(start):
    rig = start(DetectNode)
    rig.spoil = lambda sent: setattr(sent["image"], "encoding", "mystery") or sent.pop("camera_info")
    rig.until_status("could not be used")
    rig.spoil = showing(picture_with_drone(SHARP, 5), "camera_info", "odometry")
    rig.until_status("boxes without bearings")
    assert set(json.loads(rig.next("mav_tracks").data)["drones"][0]) == {"box_xyxy", "score", "label", "track_id"}


def test_avoid_follows_what_detect_tracks_and_holds_when_it_is_lost(start):
    rig = start(DetectNode, lambda: AvoidNode(Blind()), drone_width_m=MESH.width_m, follow_distance_m=3.0)
    rig.spoil = showing(picture_with_drone(SHARP, 7))
    rig.until_status("flying")
    assert rig.next("goal_pose").pose.position.x == pytest.approx(4, abs=2)
    rig.spoil = showing(picture_with_drone(SHARP, -7))
    rig.until(lambda: rig.heard["goal_pose"][-1].pose.position.x == 0)
    rig.until_status("arrived")
    assert abs(rig.next("cmd_accel").accel.linear.x) < 0.1


def test_segment_publishes_class_ids_and_an_overlay(start):
    rig = start(SegmentNode)
    rig.spoil = showing(photograph(World.load("warehouse"), Camera.from_fov(320, 240, 90), style=Style.UNSEEN)[0])
    for topic in ("segmentation", "segment/debug_image"):
        rig.listen(topic, Image)
    classes = rig.next("segmentation")
    assert (classes.encoding, classes.width, classes.header.frame_id) == ("mono8", 320, "camera")
    assert (pixels_from_message(classes)[-30:] == 1).mean() > 0.7
    assert rig.next("segment/debug_image").encoding == "rgb8"
