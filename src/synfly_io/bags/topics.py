"""Finds which of a bag's topics is which."""

from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from synfly_core import InputError
from synfly_io.bags.bag import Bag
from synfly_io.image_messages import is_depth

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_OUR_PICTURES = ("collision_probability", "debug_image")
# These types have many uses, so they count only under the name that the avoid node gives them.
_BY_NAME = {
    "goal_pose": "geometry_msgs/msg/PoseStamped",
    "path": "nav_msgs/msg/Path",
    "engaged": "std_msgs/msg/Bool",
    "imu": "sensor_msgs/msg/Imu",
    "cmd_accel": "geometry_msgs/msg/AccelStamped",
    "journal": "std_msgs/msg/String",
    "tf_static": "tf2_msgs/msg/TFMessage",
}


@dataclass(frozen=True)
class Topics:
    """By role. As a user's choice, "" means find it and "none" means do without."""

    image: str = ""
    camera_info: str = ""
    depth: str = ""
    depth_info: str = ""
    odometry: str = ""
    goal_pose: str = ""
    path: str = ""
    engaged: str = ""
    imu: str = ""
    cmd_accel: str = ""
    journal: str = ""
    tf_static: str = ""

    def roles(self) -> dict[str, list[str]]:
        """By topic. One calibration may serve both cameras."""
        return {
            topic: [role for role, own in vars(self).items() if own == topic] for topic in vars(self).values() if topic
        }


def first_messages(bag: Bag, topics: set[str]) -> dict[str, Any]:
    waiting, found = set(topics), {}
    for entry in bag.read(waiting) if waiting else ():
        found[entry.topic] = entry
        waiting.discard(entry.topic)
        if not waiting:
            break
    return found


def find_topics(bag: Bag, chosen: Topics, calibrated: bool) -> Topics:
    """`calibrated` says that the colour camera's calibration comes from elsewhere."""

    def of_type(*kinds: str) -> list[str]:
        return sorted(topic for topic, kind in bag.types.items() if kind in kinds)

    def pick(role: str, candidates: list[str], near: str = "") -> str:
        choice, option = getattr(chosen, role), f"--{role.replace('_', '-')}"
        if choice == "none":
            return ""
        if choice:
            named = [topic for topic in candidates if topic.lstrip("/") == choice.lstrip("/")]
            if not named:
                raise InputError(
                    f"{option} {choice}: no such topic of that kind; the bag has {', '.join(candidates) or 'none'}"
                )
            return named[0]
        # A raw topic and its compressed twin are one camera.
        candidates = [topic for topic in candidates if topic.rpartition("/")[0] not in candidates]
        if near:
            best = max((_shared_names(topic, near) for topic in candidates), default=0)
            candidates = [topic for topic in candidates if _shared_names(topic, near) == best]
        if len(candidates) > 1:
            raise InputError(
                f"{bag.path} has several {role.replace('_', ' ')} topics: "
                f"choose with {option} among {', '.join(candidates)}"
            )
        return "".join(candidates)

    pictures = {topic for topic in of_type(*_IMAGES) if not set(topic.split("/")) & set(_OUR_PICTURES)}
    depths = {topic: is_depth(entry.message) for topic, entry in first_messages(bag, pictures).items()}
    image = pick("image", sorted(topic for topic, depth in depths.items() if not depth))
    if not image:
        held = ", ".join(sorted(set(bag.types.values())))
        raise InputError(f"{bag.path} has no colour or grey ROS image topic: it holds {held}")
    depth, infos = (
        pick("depth", sorted(topic for topic, depth in depths.items() if depth)),
        of_type("sensor_msgs/msg/CameraInfo"),
    )
    found = Topics(image, depth=depth, odometry=pick("odometry", of_type("nav_msgs/msg/Odometry")))
    named = {}
    for role, kind in _BY_NAME.items():
        matching = [topic for topic in of_type(kind) if getattr(chosen, role) or topic.rpartition("/")[2] == role]
        named[role] = (
            pick(role, matching, near=found.odometry or image)
            if role in ("goal_pose", "imu") or len(matching) < 2
            else ""
        )
    # The depth camera's own calibration must never pass for the colour camera's.
    colour_infos = [
        info for info in infos if chosen.camera_info or _shared_names(info, image) >= _shared_names(info, depth)
    ]
    camera_info = "" if calibrated else pick("camera_info", colour_infos, near=image)
    depth_info = pick("depth_info", infos, near=depth) if depth else ""
    return replace(found, camera_info=camera_info, depth_info=depth_info, **named)


def _shared_names(topic: str, other: str) -> int:
    """How many leading names of the topic's namespace the other topic has too."""
    pairs = zip(topic.strip("/").split("/")[:-1], other.strip("/").split("/"), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
