"""vision_msgs 4, built by rosbags from the published field layouts."""

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from synfly_io.bags.writer import builder_for

LAYOUTS = {
    "Point2D": "float64 x; float64 y",
    "Pose2D": "Point2D position; float64 theta",
    "BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "ObjectHypothesis": "string class_id; float64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header; ObjectHypothesisWithPose[] results; BoundingBox2D bbox; string id",
    "Detection2DArray": "std_msgs/Header header; Detection2D[] detections",
}
STORE = get_typestore(Stores.ROS2_HUMBLE)
for name, layout in LAYOUTS.items():
    STORE.register(get_types_from_msg(layout.replace("; ", "\n"), f"vision_msgs/msg/{name}"))
BUILDER = builder_for(STORE)


class Wire(list):
    """Stands in for a publisher: it keeps what a subscriber would read from the bytes."""

    def publish(self, message):
        self.append(STORE.deserialize_cdr(STORE.serialize_cdr(message, message.__msgtype__), message.__msgtype__))

    def __bool__(self):
        return True
