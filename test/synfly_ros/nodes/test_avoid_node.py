import re
import threading

import numpy as np
import pytest
import rclpy
from cards import with_card
from encodings_of import encoded
from nav_msgs.msg import Path
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from rig import Rig
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool
from visualization_msgs.msg import MarkerArray

from genesis_perception.collision.baselines import Blind
from synfly_core import Camera, InputError
from synfly_core.resources import shipped
from synfly_core.yaml_file import parse_yaml
from synfly_io.image_messages import pixels_from_message, rgb_from_message
from synfly_io.journal import key_of
from synfly_ros.nodes.avoid import AvoidNode
from synfly_ros.runtime.messages import messages, setpoint_from_message
from synfly_ros.runtime.node import ERROR, RELIABLE, STREAM, WARN, spinning
from synfly_ros.runtime.parameters import KNOWN, SCHEMAS


@pytest.fixture
def start(graph, stack):
    def start(*extra, perception=None, qos=RELIABLE, **parameters):
        graph(*extra, **parameters)
        rig = Rig(qos)
        rig.node = AvoidNode(perception)
        rig.spin = stack.enter_context(spinning(rig, rig.node))
        return rig

    return start


def compress(sent):
    raw = sent.pop("image")
    sent["image/compressed"] = encoded(rgb_from_message(raw), "jpeg")
    sent["image/compressed"].header = raw.header


@pytest.mark.parametrize("qos", [RELIABLE, STREAM], ids=["reliable", "best effort"])
def test_it_answers_each_image_in_the_odometrys_world(start, qos):
    rig = start(qos=qos)
    rig.yaw = np.pi / 2
    rig.until_flying()
    command, setpoint, grid = rig.speeding_up(), rig.next("setpoint"), rig.next("collision_probability")
    assert command.header.frame_id == "odom"
    assert command.accel.linear.y > 1.0 > 0.5 > abs(command.accel.linear.x)
    stamps = [message.header.stamp for message in rig.heard["collision_probability"]]
    assert any(message.header.stamp in stamps for message in rig.heard["cmd_accel"])
    wanted = setpoint_from_message(setpoint)
    assert (wanted.altitude_m, wanted.yaw_rad) == pytest.approx((1.5, np.pi / 2), abs=0.1)
    assert (grid.encoding, grid.height, grid.width) == ("32FC1", 11, 11)
    assert pixels_from_message(grid)[0, 0] == 1 > 0.05 > pixels_from_message(grid)[10, 5]


def test_compressed_images_follow_a_remapping_of_image(start):
    rig = start("-r", "avoid:image:=camera/raw", "-r", "rig:image/compressed:=camera/raw/compressed")
    rig.spoil = compress
    rig.until_flying()
    assert rig.speeding_up().accel.linear.x > 1.0


def paint(sent, value):
    sent["image"] = messages.image(sent["image"].header, np.full((120, 160, 3), value, np.uint8))


SPOILERS = {
    "images are missing": lambda sent: sent.pop("image"),
    "images are late": lambda sent: setattr(sent["image"].header.stamp, "sec", 990),
    "black": lambda sent: paint(sent, 3),
    "saturated": lambda sent: paint(sent, 255),
    "frozen": lambda sent: paint(sent, 100),
    "cannot be decoded": lambda sent: setattr(sent["image"], "height", 500),
    "all zeros": lambda sent: sent.update(camera_info=CameraInfo()),
    "another shape": lambda sent: setattr(sent["camera_info"], "width", 300),
    "odometry is missing": lambda sent: sent.pop("odometry"),
    "odometry is late": lambda sent: setattr(sent["odometry"].header.stamp, "sec", 5),
    "NaN": lambda sent: setattr(sent["odometry"].pose.pose.position, "x", float("nan")),
    "odometry jumped": lambda sent: setattr(sent["odometry"].pose.pose.position, "y", 0.8),
    "optical": lambda sent: setattr(sent["odometry"], "child_frame_id", "camera_optical_frame"),
}


@pytest.mark.parametrize("words", SPOILERS)
def test_a_fault_brakes_names_itself_and_clears(start, words):
    rig = start()
    rig.until_flying()
    rig.spoil = SPOILERS[words]
    rig.until_status(words)
    assert rig.heard["/diagnostics"][-1].status[0].level == ERROR
    brake = rig.next("cmd_accel").accel.linear
    assert (brake.x, brake.y) == pytest.approx((-2, 0), abs=0.3)
    rig.spoil = lambda sent: None
    rig.until_status("flying")


@pytest.mark.parametrize("jump_s", [-500, 1e9])
def test_a_jump_of_the_clock_brakes_and_clears(start, jump_s):
    rig = start()
    rig.until_flying()
    rig.time_s += jump_s
    rig.until_status("the clock jumped")
    rig.until_status("flying")


class Unreliable(Blind):
    def __init__(self):
        super().__init__()
        self.running, self.error, self.calls = threading.Event(), None, 0
        self.running.set()

    def answer(self, query):
        self.calls += 1
        self.running.wait()
        if self.error:
            raise self.error
        return super().answer(query)


def test_braking_does_not_wait_for_a_network_that_hangs_or_fails(start):
    network = Unreliable()
    rig = start(perception=network)
    rig.until_flying()
    network.running.clear()
    rig.until_status("inference is too slow")
    brake = rig.next("cmd_accel")
    assert brake.accel.linear.x == pytest.approx(-2)
    assert brake.header.stamp.sec + brake.header.stamp.nanosec * 1e-9 == pytest.approx(rig.time_s, abs=0.2)
    calls, network.error = network.calls, MemoryError("out of memory")
    rig.spoil = lambda sent: sent.pop("image")
    network.running.set()
    rig.until_status("images are missing")
    assert network.calls <= calls + 2  # the frames that piled up were dropped
    rig.spoil = lambda sent: None
    rig.until_status("inference failed (out of memory)")
    network.error = None
    rig.until_status("flying")


def test_without_a_calibration_it_does_not_fly_and_shows_all_as_blocked(start):
    rig = start()
    rig.spoil = lambda sent: sent.pop("camera_info")
    rig.until_status("no camera_info has come")
    assert (pixels_from_message(rig.next("collision_probability")) == 1).all()


def test_a_calibration_file_stands_in_for_camera_info(start, tmp_path):
    (tmp_path / "chain.yaml").write_text(
        "cam0: {camera_model: pinhole, intrinsics: [320, 320, 319.5, 239.5], resolution: [640, 480],"
        " distortion_model: radtan, distortion_coeffs: [0, 0, 0, 0]}"
    )
    rig = start(camera_file=str(tmp_path / "chain.yaml"))
    rig.spoil = lambda sent: sent.pop("camera_info")
    rig.until_flying()
    assert rig.speeding_up().accel.linear.x > 1.0


def test_a_goal_in_another_frame_is_refused_and_a_path_is_flown(start):
    rig = start()
    rig.until_flying()
    rig.out["goal_pose"].publish(rig.goal(frame="map"))
    rig.until_status("goal refused: it is in frame 'map', and odometry is in 'odom'")
    assert rig.next("cmd_accel").accel.linear.x == pytest.approx(-2)
    rig.out["path"].publish(Path(header=rig.header(), poses=[rig.goal(300.0, 200.0), rig.goal()]))
    rig.until_status("flying")
    assert rig.next("cmd_accel").accel.linear.y > 0.5
    rig.out["path"].publish(Path(header=rig.header()))
    rig.until_status("the goal is empty")


def test_an_old_goal_never_flies_after_a_new_engagement(start):
    rig = start()
    rig.until_flying()
    rig.spoil = lambda sent: sent.update(engaged=Bool(data=False))
    rig.until_status("not engaged")
    old = rig.goal()
    rig.spoil = lambda sent: sent.update(engaged=Bool(data=False), goal_pose=old)
    rig.next("cmd_accel")
    rig.spoil = lambda sent: sent.update(engaged=Bool(data=True), goal_pose=old)
    rig.until_status("stamped before this engagement")
    assert not any("flying" in message.status[0].message for message in rig.heard["/diagnostics"])
    rig.spoil = lambda sent: sent.update(engaged=Bool(data=True))
    rig.until_flying()


def test_after_a_restart_of_the_estimator_a_goal_that_is_still_repeated_is_not_flown(start):
    rig = start()
    rig.spoil = lambda sent: sent.update(goal_pose=rig.goal())
    rig.until_status("flying")
    rig.next("cmd_accel")
    rig.position = rig.position + np.array([-30.0, 4.0, 0.0])
    rig.until_status("goal refused: the estimator restarted")
    for _ in range(30):
        rig.step()
    assert not any("flying" in message.status[0].message for message in rig.heard["/diagnostics"][-5:])
    rig.spoil = lambda sent: sent.update(goal_pose=rig.goal(400.0))
    rig.until_status("flying")


def test_an_empty_twist_is_named_and_the_cap_is_kept(start):
    rig = start(speed_cap_mps=1.0)
    rig.spoil = lambda sent: setattr(sent["odometry"].twist.twist.linear, "x", 0.0)
    rig.until_flying()
    rig.until_status("the velocity comes from its pose")
    assert rig.next("cmd_accel").accel.linear.x < 0
    status = rig.heard["/diagnostics"][-1].status[0]
    assert (status.level, {pair.key: pair.value for pair in status.values}["speed_cap_mps"]) == (WARN, "1.0")


def test_a_passive_node_shows_everything_and_commands_nothing(start):
    rig = start(passive=True)
    rig.spoil = lambda sent: sent.update(engaged=Bool(data=False))
    rig.listen("debug_image", Image)
    rig.listen("primitives", MarkerArray)
    rig.until_flying()
    assert rgb_from_message(rig.next("debug_image")).shape == (360, 480, 3)
    every, chosen = rig.next("primitives").markers
    assert (every.header.frame_id, len(every.points) % 121, chosen.points[0].z) == ("odom", 0, 1.5)
    assert not rig.heard["cmd_accel"]
    assert not rig.heard["setpoint"]


def test_the_parameter_file_holds_every_default_and_nothing_changes_in_flight(start):
    path = shipped("config") / "synfly.yaml"
    uncommented = re.sub(r"# (\w+: )", r"\1", "\n".join(re.findall(r"(?m)^    (?:# )?\w+: [^#\n]*", path.read_text())))
    listed = parse_yaml(uncommented.encode(), path)
    assert set(listed) == KNOWN
    for kind in SCHEMAS.values():
        assert kind().model_dump(mode="json").items() <= listed.items()
    rig = start("--params-file", str(path))
    rig.until_flying()
    assert not rig.node.set_parameters([Parameter("speed_cap_mps", value=1.0)])[0].successful


def test_frames_are_taken_reliably_while_every_publisher_offers_that(start):
    rig = start()

    def subscribed():
        return [
            found.qos_profile.reliability for found in rig.get_subscriptions_info_by_topic(rig.out["image"].topic_name)
        ]

    rig.until(lambda: subscribed() == [RELIABLE.reliability])
    rig.until_flying()
    stamps = [key_of(grid) for grid in rig.heard["collision_probability"]]
    assert len(set(stamps)) == len(stamps)
    rig.destroy_publisher(rig.out["image"])
    rig.out["image"] = rig.create_publisher(Image, "image", STREAM)
    rig.until(lambda: subscribed() == [STREAM.reliability])
    rig.until_status("flying")


def test_its_parameters_can_be_read_over_ros(start):
    rig, asker = start(speed_cap_mps=1.25), Node("asker")
    client = asker.create_client(GetParameters, "avoid/get_parameters")
    rig.until(client.service_is_ready)
    answer = client.call_async(GetParameters.Request(names=["speed_cap_mps"]))
    rig.until(lambda: rclpy.spin_once(asker, timeout_sec=0) or answer.done())
    assert answer.result().values[0].double_value == 1.25
    asker.destroy_node()


def test_the_fast_model_flies_only_a_vehicle_that_is_granted_its_accelerations(graph):
    graph(model="fast", speed_cap_mps=10)
    with pytest.raises(InputError, match=r"max_acceleration_mps2 to 7\.5 and brake_mps2 to 5"):
        AvoidNode()


def test_depth_joins_the_range_image_and_its_loss_is_a_warning(start):
    rig = start(use_depth=True)
    rig.listen("range_image", Image)
    rig.until_flying()
    rig.until_status("depth is missing, so it flies by colour alone")
    assert rig.heard["/diagnostics"][-1].status[0].level == WARN
    by_colour = rig.next("range_image")
    assert (by_colour.encoding, by_colour.width, by_colour.height) == ("32FC1", 160, 120)
    assert pixels_from_message(by_colour)[100:] == pytest.approx(rig.shot.depth_m[100:], rel=0.3)

    def add_a_wall(sent):
        header, narrow = sent["image"].header, Camera.from_fov(80, 60, 50)
        sent["depth/camera_info"] = messages.camera_info(header, narrow)
        sent["depth"] = messages.image(header, np.full((60, 80), 1.2, np.float32))

    rig.spoil = add_a_wall
    rig.until(lambda: "braking" in rig.status and "depth is missing" not in rig.status)
    with_depth = pixels_from_message(rig.next("range_image"))
    assert with_depth[45:75, 55:105] == pytest.approx(1.2, abs=0.1)
    assert with_depth[:40, :30].min() > 5


def test_a_model_that_fails_its_own_scores_commands_no_real_vehicle(graph, tmp_path):
    with_card(tmp_path / "bad.onnx", scores={"held_out": {"model": {"in_view": {"false_safe_rate": 0.09}}}})
    graph(model=str(tmp_path / "bad.onnx"), use_sim_time=False)
    with pytest.raises(InputError, match=r"9\.0% of what this model passes is blocked"):
        AvoidNode()
