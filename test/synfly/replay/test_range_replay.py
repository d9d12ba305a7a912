"""Replaying and scoring what needs poses: range from motion, and depth on request."""

import json

import pytest
from bags import entries_of, write_ros2
from scenes import trunk, world_with

from synfly.flights.flight import Flight
from synfly.replay.outputs import outputs_in
from synfly.replay.run import Request, replay
from synfly_core import InputError
from synfly_io.bags import BagWriter
from synfly_sim.course import Course

WORLD = world_with(trunk(5, 0.3), course_m=8)


def recorded(folder, **options):
    folder.mkdir()
    with BagWriter(folder) as bag:
        assert Flight(Course(WORLD, 4, **options), None, bag=bag).run().outcome == "goal"
    return folder


@pytest.fixture
def replayed(tmp_path_factory):
    def run(source, *models, **parameters):
        with outputs_in(tmp_path_factory.mktemp("replay")) as outputs:
            return replay(Request(source, list(models), parameters=parameters, detector=None), outputs).summary()

    return run


def all_the_same(result):
    return result["recorded_commands"]["same"] == result["recorded_commands"]["compared"] > 50


def test_a_flight_replays_to_the_same_commands_and_never_sees_the_depth(replayed, tmp_path):
    bag = recorded(tmp_path / "bag")
    result = replayed(bag)
    assert (result["model"], all_the_same(result)) == ("range", True)
    assert result["scores"]["range"]["within_25_percent"] > 0.7
    entries = entries_of(bag)
    assert all_the_same(replayed(write_ros2(tmp_path / "no depth", [e for e in entries if e[0] != "/depth"])))
    with pytest.raises(InputError, match="no depth to use"):
        replayed(tmp_path / "no depth", use_depth=True)
    blind = write_ros2(tmp_path / "no poses", [entry for entry in entries if entry[0] != "/odometry"])
    assert replayed(blind)["model"] == "collision"
    with pytest.raises(InputError, match="has no poses"):
        replayed(blind, "range")


def test_a_flight_on_depth_repeats_only_with_it(replayed, tmp_path):
    bag = recorded(tmp_path / "bag", use_depth=True)
    with_depth = replayed(bag, use_depth=True)
    assert (all_the_same(with_depth), all_the_same(replayed(bag))) == (True, False)
    assert "flatter" in " ".join(with_depth["notes"])


@pytest.mark.xdist_group("real time")
def test_a_journal_repeats_a_flight_on_depth(synfly, replayed, tmp_path):
    synfly("fly", "--ros", "--depth", "--length", 8, "--speed", 2.5, "--seed", 3, "--record", tmp_path / "bag")
    assert all_the_same(replayed(tmp_path / "bag", use_depth=True))
    assert "--use-depth repeats it" in " ".join(replayed(tmp_path / "bag")["notes"])


@pytest.mark.xdist_group("real time")
def test_a_journal_that_names_no_task_replays_on_one_frame_at_a_time(synfly, replayed, tmp_path):
    synfly("fly", "--ros", "--model", "collision", "--length", 8, "--seed", 3, "--record", tmp_path / "bag")
    entries = entries_of(tmp_path / "bag")
    for topic, _, message in entries:
        if topic == "/journal":
            message.data = json.dumps({key: value for key, value in json.loads(message.data).items() if key != "task"})
    result = replayed(write_ros2(tmp_path / "released", entries))
    assert (result["model"], all_the_same(result)) == ("collision", True)


def test_a_real_sequence_scores_alike_as_a_folder_and_as_a_data_set(synfly, replayed, data, tmp_path):
    direct = replayed(data / "rgbd/kitti_0013")
    assert (direct["frames"], direct["labelled_frames"]) == (144, 141)
    synfly("import", data / "rgbd/kitti_0013", "--width", 640, "--out", tmp_path / "data")
    imported = json.loads(synfly("evaluate", "range", tmp_path / "data", "--json").stdout)["scores"]
    for part in (lambda scores: scores["range"], lambda scores: scores["model"]["in_view"]):
        assert part(imported) == pytest.approx(part(direct["scores"]), rel=0.01)
    assert direct["scores"]["range"]["within_25_percent"] > 0.7
    # Its lidar is sparse. Unpooled, the only free primitives to be known would be those that anyone passes.
    assert direct["scores"]["image_blind"]["in_view"]["pass_rate"] < 0.6


def test_a_real_flight_with_poses_and_no_depth_gives_a_report(synfly, data, tmp_path):
    done = synfly("replay", data / "flights/crazyflie/O9", "--detector", "none", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (result["model"], result["scores"], result["skipped"]) == ("range", None, 0)
    assert (tmp_path / "replay-1/report.html").read_text().count('"likely":') == result["frames"] == 201
