import copy
import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from bags import cut_short, entries_of, write_ros1, write_ros2, write_split
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright
from rosbags.rosbag2 import Reader
from scenes import trunk, wall, world_with

from synfly.flights.flight import Flight
from synfly.replay.outputs import outputs_in
from synfly.replay.run import Request, replay
from synfly_core import Camera, InputError
from synfly_core.frames import CAMERA_FROM_OPTICAL, quaternion_from_rotation, rotation_from_rpy
from synfly_io.bag_depth import DepthOptions
from synfly_io.bags import BagWriter, Topics, bag_messages
from synfly_io.journal import digest_of, key_of
from synfly_io.motion_messages import state_from_odometry, time_of
from synfly_sim.course import Course
from synfly_sim.renderer import Renderer

COURSE = Course(world_with(trunk(5, 0.3), wall(8, -2.5, 2), course_m=11), seed=4)


@pytest.fixture(scope="module")
def flight(tmp_path_factory):
    """By the model that answers from one frame, which is the quickest to replay many times."""
    folder = tmp_path_factory.mktemp("flight")
    with BagWriter(folder) as bag:
        assert Flight(COURSE, "collision", bag=bag).run().outcome == "goal"
    return folder


@pytest.fixture(scope="module")
def entries(flight):
    return entries_of(flight)


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    def run(source, models=("collision",), **options):
        folder = tmp_path_factory.mktemp("replay")
        with outputs_in(folder) as outputs:
            summary = replay(Request(source, list(models), **options), outputs).summary()
        return summary | {"table": (folder / "frames.csv").read_text()}

    return run


@pytest.fixture(scope="module")
def clean(replayed, flight):
    return replayed(flight)


def without(entries, *topics):
    return [entry for entry in entries if entry[0] not in topics]


def test_a_recorded_flight_replays_to_the_same_commands_and_is_scored(clean, entries):
    images = sum(topic == "/image" for topic, _, _ in entries)
    assert (clean["frames"], clean["labelled_frames"], clean["skipped"]) == (images, images, 0)
    assert clean["recorded_commands"]["same"] == clean["recorded_commands"]["compared"] == images
    assert clean["scores"]["model"]["in_view"]["auroc"] > 0.95
    assert clean["seconds_in_state"]["flying"] > 3
    assert 0.03 < clean["timing"]["median_latency_s"] < 0.09


@pytest.mark.xdist_group("real time")
def test_a_flight_recorded_from_the_ros_graph_replays_to_the_same_commands(synfly, replayed, tmp_path):
    synfly("fly", "--ros", "--length", 15, "--speed", 2.5, "--seed", 3, "--record", tmp_path / "bag")
    result = json.loads(synfly("replay", tmp_path / "bag", "--json", cwd=tmp_path).stdout)
    commands = result["recorded_commands"]
    assert commands["compared"] == commands["same"] > 100
    assert commands["max_mps2"] < 1e-9
    # A recorder also hears frames that the node dropped.
    entries = entries_of(tmp_path / "bag")
    extra = [
        (topic, time_ns + 1, copy.deepcopy(message))
        for topic, time_ns, message in entries
        if topic in ("/image", "/odometry")
    ]
    for _, _, message in extra:
        message.header.stamp.nanosec += 1
    again = replayed(write_ros2(tmp_path / "more", sorted(entries + extra, key=lambda entry: entry[1])), ())
    assert (again["frames"], again["recorded_commands"]) == (result["frames"], commands)


def by_topic(entries):
    """As converters write them."""
    topics = list(dict.fromkeys(topic for topic, _, _ in entries))
    return sorted(entries, key=lambda entry: topics.index(entry[0]))


CONTAINERS = {
    "sqlite": lambda path, entries: write_ros2(path, entries, "SQLITE3"),
    "sqlite, file compressed": lambda path, entries: write_ros2(path, entries, "SQLITE3", "FILE"),
    "sqlite, messages compressed": lambda path, entries: write_ros2(path, entries, "SQLITE3", "MESSAGE"),
    "mcap, chunks compressed": lambda path, entries: write_ros2(path, entries, "MCAP", "STORAGE"),
    "lone mcap": lambda path, entries: next(write_ros2(path, entries).glob("*.mcap")),
    "split, with no metadata": write_split,
    "mcap, a topic at a time": lambda path, entries: write_ros2(path, by_topic(entries)),
    "sqlite, a topic at a time": lambda path, entries: write_ros2(path, by_topic(entries), "SQLITE3"),
    "ros 1, a topic at a time": lambda path, entries: write_ros1(path.with_suffix(".bag"), by_topic(entries)),
    "ros 1": lambda path, entries: write_ros1(path.with_suffix(".bag"), entries),
    "ros 1, lz4": lambda path, entries: write_ros1(path.with_suffix(".bag"), entries, "LZ4"),
    "ros 1, bz2": lambda path, entries: write_ros1(path.with_suffix(".bag"), entries, "BZ2"),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_table(replayed, clean, entries, tmp_path, container):
    (tmp_path / "plain").mkdir()
    bag = CONTAINERS[container](tmp_path / "plain/bag", entries).relative_to(tmp_path / "plain")
    assert replayed((tmp_path / "plain").rename(tmp_path / "vol d'été #1?") / bag)["table"] == clean["table"]


@pytest.mark.parametrize(
    "container", ["sqlite", "sqlite, file compressed", "mcap, chunks compressed", "lone mcap", "ros 1", "ros 1, lz4"]
)
def test_a_bag_cut_short_gives_what_is_readable(replayed, clean, entries, tmp_path, container):
    bag = CONTAINERS[container](tmp_path / "bag", entries)
    for metadata in tmp_path.rglob("metadata.yaml"):
        metadata.unlink()
    cut_short(max((file for file in tmp_path.rglob("*") if file.is_file()), key=lambda file: file.stat().st_size))
    result = replayed(bag)
    assert 0.4 * clean["frames"] < result["frames"] < 0.75 * clean["frames"]
    assert "cut short" in result["notes"][-1]
    assert result["table"].splitlines()[:20] == clean["table"].splitlines()[:20]


@given(st.sampled_from(["sqlite", "lone mcap", "ros 1"]), st.integers(0, 10**6))
def test_any_damage_gives_a_result_or_a_clear_error(replayed, entries, tmp_path_factory, container, seed):
    folder, rng = tmp_path_factory.mktemp("damaged"), np.random.default_rng(seed)
    bag = CONTAINERS[container](folder / "bag", without(entries[:40], "/depth"))
    file = max((file for file in folder.rglob("*") if file.is_file()), key=lambda file: file.stat().st_size)
    content = np.fromfile(file, np.uint8)
    places = (len(content) * rng.random(60) ** 3).astype(int)
    content[places] = rng.integers(256, size=len(places))
    content.tofile(file)
    try:
        outcome = replayed(bag)["frames"] > 0
    except InputError as error:
        outcome = bool(str(error))
    assert outcome


def test_bad_messages_are_counted_and_skipped(replayed, clean, entries, tmp_path):
    spoiled, images = list(entries), [index for index, entry in enumerate(entries) if entry[0] == "/image"]
    spoiled[images[0]] = (*entries[images[0]][:2], ("sensor_msgs/msg/Image", b"\0\1\0\0nonsense"))
    spoiled[images[40]] = (*entries[images[40]][:2], replace(entries[images[40]][2], height=5000))
    result = replayed(write_ros2(tmp_path / "bag", spoiled))
    assert (result["frames"], result["skipped"]) == (clean["frames"] - 2, 2)
    assert "cannot be decoded" in result["table"]


def test_a_gap_in_the_images_shows_as_a_brake(replayed, entries, tmp_path):
    result = replayed(
        write_ros2(tmp_path / "bag", [entry for entry in entries if entry[0] != "/image" or not 3e9 < entry[1] < 4e9])
    )
    assert (result["timing"]["gaps"], "images are missing" in result["table"]) == (1, True)
    assert result["seconds_in_state"]["braking"] >= 0.7


def test_what_is_missing_is_made_up_for_and_said(replayed, clean, entries, tmp_path):
    result = replayed(
        write_ros2(tmp_path / "bag", without(entries, "/odometry", "/goal_pose", "/depth")), speed_mps=1.25
    )
    assert all(words in " ".join(result["notes"]) for words in ("1.25 m/s", "straight ahead", "no depth"))
    assert (result["frames"], result["scores"]) == (clean["frames"], None)
    assert {row["speed_mps"] for row in csv.DictReader(result["table"].splitlines())} == {"1.25"}
    bare = write_ros2(tmp_path / "bare", without(entries, "/camera_info"))
    with pytest.raises(InputError, match="--camera"):
        replayed(bare)
    assert replayed(bare, camera=COURSE.camera)["table"] == clean["table"]


def test_what_is_assumed_and_left_out_is_said(replayed, clean, flight, entries, tmp_path):
    assert "a speed cap of 3.5 m/s" in " ".join(clean["notes"])
    assert "speed cap" not in " ".join(replayed(flight, parameters={"speed_cap_mps": 2.0})["notes"])
    hurried = copy.deepcopy(entries)
    for _, time_ns, odometry in (entry for entry in hurried if entry[0] == "/odometry"):
        odometry.pose.pose.position.x += 8e-9 * (time_ns - entries[0][1])
        odometry.twist.twist.linear.x += 8
    result = replayed(write_ros2(tmp_path / "bag", hurried))
    assert (result["scores"], result["too_fast_frames"]) == (None, clean["frames"])
    assert "their speed is above the" in " ".join(result["notes"])
    assert "--depth-offset" not in " ".join(result["notes"])


def journalled(entries, digests):
    """The flight with its images stamped zero, and the journal of a node that took every other one."""
    entries, images = copy.deepcopy(without(entries, "/depth", "/imu", "/cmd_accel", "/journal")), 0
    for topic, time_ns, message in list(entries):
        roles = {"/odometry": ["odometry"], "/goal_pose": ["goal_pose"]}.get(topic, [])
        if topic == "/image":
            message.header.stamp = bag_messages.stamp(0)
            roles, images = ["arrive", "decide"] * (images % 2 == 0), images + 1
            if not roles:
                message.data = np.zeros_like(message.data)
        events = [[role, time_ns * 1e-9, key_of(message), "", "", digest_of(message)][: 5 + digests] for role in roles]
        entries.append(
            ("/journal", time_ns + 1, bag_messages.new("std_msgs/String", data=json.dumps({"events": events})))
        )
    return sorted(entries, key=lambda entry: entry[1]), (images + 1) // 2


@pytest.mark.parametrize("digests", [True, False], ids=["today's journal", "the first release's"])
def test_a_journal_finds_its_own_pictures_among_those_stamped_zero(replayed, entries, tmp_path, digests):
    entries, taken = journalled(entries, digests)
    result = replayed(write_ros2(tmp_path / "bag", entries))
    assert (result["frames"], "black" in result["table"]) == (taken, False)
    assert ("cannot tell messages with one stamp apart" in " ".join(result["notes"])) != digests


def test_a_rectified_images_rotation_turns_the_camera(replayed, entries, tmp_path):
    """Images rectified to look 10 degrees to the left are those of a camera that is mounted so."""
    turn = CAMERA_FROM_OPTICAL.T @ rotation_from_rpy(0, 0, np.radians(10)).T @ CAMERA_FROM_OPTICAL
    entries = copy.deepcopy(without(entries, "/depth"))
    as_mounted = replayed(write_ros2(tmp_path / "raw", entries), parameters={"camera_rpy_deg": (0, 0, 10)})
    for info in (message for topic, _, message in entries if topic == "/camera_info"):
        info.r = turn.ravel()
    renamed = [("/image_rect" if topic == "/image" else topic, *rest) for topic, *rest in entries]
    assert replayed(write_ros2(tmp_path / "rectified", renamed))["table"] == as_mounted["table"]
    assert replayed(write_ros2(tmp_path / "unrectified", entries))["table"] != as_mounted["table"]


def test_a_recorder_on_another_clock(replayed, clean, entries, tmp_path):
    result = replayed(
        write_ros2(
            tmp_path / "bag", [(topic, 17 * 10**17 + 3 * time_ns, message) for topic, time_ns, message in entries]
        )
    )
    assert "another clock" in " ".join(result["notes"])
    assert result["recorded_commands"]["same"] == clean["frames"]


def test_several_candidates_are_listed_with_the_option(replayed, entries, tmp_path):
    twice = [
        (prefix + topic, *rest)
        for topic, *rest in entries[:200]
        for prefix in ("/left", "/right")
        if topic in ("/image", "/camera_info")
    ]
    bag = write_ros2(tmp_path / "bag", twice)
    with pytest.raises(InputError, match="--image among /left/image, /right/image"):
        replayed(bag)
    assert replayed(bag, topics=Topics(image="right/image"))["topics"]["camera_info"] == "/right/camera_info"


@pytest.mark.parametrize("told_by", ["tf_static", "options"])
def test_depth_with_its_own_lens_pose_and_clock(replayed, clean, entries, tmp_path, told_by):
    lens, turn, place = (
        Camera.from_fov(320, 200, 110),
        rotation_from_rpy(0, 0.05, np.radians(9)),
        np.array([0, -0.1, 0.05]),
    )
    renderer, changed = Renderer(COURSE.scene()), []
    for topic, time_ns, message in without(entries, "/depth"):
        changed.append((topic, time_ns, message))
        if topic == "/odometry":
            state = state_from_odometry(message, 0)
            shot = renderer.shoot(lens, state.position_m + state.world_from_body @ place, state.world_from_body @ turn)
            header = bag_messages.header(state.time_s + 500, "depth_optical")
            millimetres = replace(bag_messages.image(header, shot.depth_m), encoding="16UC1", step=640)
            millimetres.data = (1000 * shot.depth_m).astype("<u2").view(np.uint8).ravel()
            changed += [
                ("/tof/camera_info", time_ns, bag_messages.camera_info(header, lens)),
                ("/tof/depth", time_ns, millimetres),
            ]
    options = DepthOptions(pose=(*place, 0, np.degrees(0.05), 9), offset_s=-500)
    if told_by == "tf_static":
        links, options = [], DepthOptions()
        for name, rotation, position in (("camera_optical", np.eye(3), np.zeros(3)), ("depth_optical", turn, place)):
            quaternion = bag_messages.new(
                "geometry_msgs/Quaternion",
                **dict(zip("xyzw", quaternion_from_rotation(rotation @ CAMERA_FROM_OPTICAL), strict=True)),
            )
            move = bag_messages.new(
                "geometry_msgs/Transform", translation=bag_messages.vector(position), rotation=quaternion
            )
            links.append(
                bag_messages.new(
                    "geometry_msgs/TransformStamped",
                    header=bag_messages.header(0, "base_link"),
                    child_frame_id=name,
                    transform=move,
                )
            )
        changed.insert(0, ("/tf_static", entries[0][1], bag_messages.new("tf2_msgs/TFMessage", transforms=links)))
    bag = write_ros2(tmp_path / "bag", changed)

    def error(result):
        ours, truth = (
            [int(row["blocked"] or 0) for row in csv.DictReader(each["table"].splitlines())] for each in (result, clean)
        )
        return np.abs(np.subtract(ours, truth))[3:].mean()

    assert error(replayed(bag, depth=options)) < error(replayed(bag, depth=replace(options, pose=(0.0,) * 6))) / 3


def test_the_command_compares_models_sets_its_status_and_writes_outputs(synfly, flight, clean, tmp_path):
    from synfly_core.resources import shipped

    other = shutil.copy(shipped("models") / "collision.onnx", tmp_path / "=cmd.onnx")
    arguments = ["replay", flight, "--model", "collision", "--model", other, "--json", "--out", tmp_path / "out"]
    result = json.loads(synfly(*arguments, "--min-auroc", 0.9).stdout)
    assert [model["scores"] for model in result["models"]] == [clean["scores"]] * 2
    assert {row["model"] for row in csv.DictReader((tmp_path / "out/frames.csv").read_text().splitlines())} == {
        "collision",
        "'=cmd.onnx",
    }
    with Reader(tmp_path / "out/outputs.mcap") as outputs:
        assert outputs.topics["/replay/collision_probability"].msgcount == clean["frames"]
        assert outputs.topics["/replay/commanded_path"].msgtype == "nav_msgs/msg/Path"
    assert "--overwrite" in synfly(*arguments, status=2).stderr
    assert (
        len(json.loads(synfly(*arguments, "--overwrite", "--min-pass-rate", 1, status=1).stdout)["missed_limits"]) == 2
    )


@pytest.mark.parametrize("content", [None, b"", b"not a bag at all"])
@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.bag"])
def test_an_empty_or_false_bag_is_one_line(replayed, tmp_path, name, content):
    if content is None:
        bag = (
            write_ros1(tmp_path / name, [])
            if name == "a.bag"
            else write_ros2(tmp_path / "a", [], {"a.mcap": "MCAP", "a.db3": "SQLITE3"}[name])
        )
    else:
        (bag := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="empty"):
        replayed(bag)


@pytest.mark.parametrize(
    ("bag", "lack"),
    [
        ("spot_ros1", "several bags"),
        ("spot_ros1/raw.bag", "--image"),
        ("spot_ros1/compressed.bag", "--image"),
        ("spot_ros1/compressedDepth.bag", "no colour or grey"),
        ("jackal_odom_imu_ros1/test2.bag", "no colour or grey"),
        ("px4_sitl_db3", "px4_msgs"),
        ("tiny_images_db3", "--camera"),
        ("foxglove_json_mcap/custom-camera-model.mcap", "in json"),
    ],
)
def test_each_public_bag_names_what_it_lacks(synfly, data, tmp_path, bag, lack):
    (line,) = synfly("replay", data / "bags" / bag, status=2, cwd=tmp_path).stderr.splitlines()
    assert lack in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("bag", "suffix"), [("raw.bag", ""), ("compressed.bag", "/compressed")])
def test_a_real_robots_bag_gives_a_report(synfly, data, tmp_path, bag, suffix):
    options = ["--image", f"/spot/camera/hand_color/image{suffix}", "--camera", data / "calibration/ros_plumb_bob.yaml"]
    result = json.loads(synfly("replay", data / "bags/spot_ros1" / bag, *options, "--json", cwd=tmp_path).stdout)
    assert (result["frames"], (tmp_path / result["report"]).is_file()) == (1, True)


def test_a_real_flight_down_a_hallway(replayed, data, tmp_path):
    from hallway import write_hallway_bag

    result = replayed(write_hallway_bag(data, tmp_path))
    assert (result["frames"], result["skipped"]) == (91, 0)
    assert "odometry" not in result["table"]


def test_footage_with_no_times_is_scored_on_seeded_states(replayed, data, tmp_path):
    footage = data / "rgbd/cmu_lab_floor"
    whole = replayed(footage)
    assert (whole["frames"], whole["timing"]) == (199, None)
    start = shutil.copytree(footage, tmp_path / "start", copy_function=shutil.copyfile)
    for listing in start / "rgb.txt", start / "depth.txt":
        listing.write_text("\n".join(listing.read_text().splitlines()[:20]))
    first, again, other = (replayed(start, seed=seed) for seed in (1, 1, 2))
    assert first["scores"] == again["scores"] != other["scores"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_report_in_a_browser(synfly, entries, tmp_path):
    markup = "/</script><img src=x onerror=alert(1)>"
    kept = [(markup if topic == "/image" else topic, time_ns, message) for topic, time_ns, message in entries]
    for topic, time_ns, message in copy.deepcopy(kept[300:310]):
        if topic == "/odometry":
            goal = bag_messages.pose(bag_messages.header(time_of(message, 0) + 1.5, markup), np.zeros(3))
            kept.append(("/goal_pose", time_ns + 15 * 10**8, goal))
    bag = write_ros2(tmp_path / "bag", sorted(kept, key=lambda entry: entry[1]))
    synfly("replay", bag, "--model", "collision", "--model", "range", "--out", tmp_path / "out")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(offline=True)
        trouble = []
        for event in ("pageerror", "requestfailed", "dialog"):
            page.on(event, lambda happening: trouble.append(happening))
        page.goto((tmp_path / "out/report.html").as_uri())
        assert markup in page.inner_text("body")
        first = page.get_attribute("#view", "src")
        page.locator("#scrub").fill("0.5")
        assert "flying: heading for the goal" in page.inner_text("#status")
        page.locator("#events button").last.click()
        assert f"goal refused: it is in frame '{markup[1:]}'" in page.inner_text("#status")
        assert page.get_attribute("#view", "src") != first
        assert (page.is_visible("#truth"), page.is_visible("#likely")) == (True, False)
        page.locator("#model").select_option(index=1)
        assert page.eval_on_selector("#likely", "image => image.decode().then(() => image.naturalWidth)") == 128
        assert "within 25%" in page.inner_text("#range_scores")
        assert "image-blind" in page.inner_text("#scores")
        assert (page.locator("img").count(), trouble) == (5, [])


def test_a_bag_imports_with_its_depth_and_tilt(synfly, flight, clean, tmp_path):
    imported = json.loads(synfly("import", flight, "--out", tmp_path / "data", "--json").stdout)
    assert (imported["frames"], imported["has_depth"]) == (clean["frames"], True)
    scores = json.loads(synfly("evaluate", "collision", tmp_path / "data", "--json").stdout)["scores"]
    assert scores["model"]["in_view"]["auroc"] > 0.95
