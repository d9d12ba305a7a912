from dataclasses import replace

import numpy as np
import pytest

from mav_detector.capture.coverage import even_chances, heat_map
from mav_detector.capture.cutouts import Cutout
from mav_detector.capture.pose import TrackedPoses, TurntablePoses, synchronise
from mav_detector.capture.tracks import COLUMNS, Poses, Tracks, read_tracks
from synfly.datasets.filming import RATE_HZ, TRACKS, TURNTABLE_DEG_PER_S, VIDEO, Subject, film_video
from synfly_core import InputError
from synfly_core.frames import quaternion_from_rotation, rotation_from_rpy
from synfly_io.bags import BagWriter, bag_messages
from synfly_io.footage import Footage

LEAD_S = 1.737


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    film_video(Subject("kit_gps"), (240, 160), 90, 3, out := tmp_path_factory.mktemp("filmed"), lead_s=LEAD_S)
    return out


def spoiled(poses, seed, first=0):
    """With a capture system's jitter and dropouts, in a shifted world, from the `first` pose on."""
    rng, turn = np.random.default_rng(seed), rotation_from_rpy(0, 0, 1.0)
    kept = np.flatnonzero(rng.random(len(poses.times_s)) > 0.05)
    kept = np.union1d(kept[kept > first], [first])
    jitter = np.array([rotation_from_rpy(*angles) for angles in rng.normal(0, 0.0005, (len(kept), 3))])
    return Poses(
        poses.times_s[kept] + 1.7e9,
        poses.positions_m[kept] @ turn.T + (3, -2, 1),
        turn @ poses.rotations[kept] @ jitter,
    )


@pytest.mark.parametrize("first", [0, 190], ids=["tracks start first", "video starts first"])
def test_a_known_offset_is_recovered_to_within_a_frame(filmed, first):
    clean = read_tracks(filmed / TRACKS)
    camera = spoiled(clean.camera, 0, first)
    tracks = Tracks(
        replace(camera, rotations=camera.rotations @ rotation_from_rpy(1, 2, 3)), spoiled(clean.turntable, 1, first)
    )
    offset_s = synchronise(Footage(filmed / VIDEO), tracks)
    assert offset_s == pytest.approx(LEAD_S - first / 100, abs=0.5 / RATE_HZ)
    poses = TrackedPoses(tracks, offset_s)
    assert poses.at(1.15)["elevation_deg"] == pytest.approx(np.degrees(0.2), abs=0.5)
    for time_s in (1.5, 2.9):
        assert poses.at(time_s)["azimuth_deg"] == pytest.approx(
            TurntablePoses(TURNTABLE_DEG_PER_S, 0).at(time_s)["azimuth_deg"], abs=1.5
        )
    assert (poses.at(0.5), poses.at(99)) == ("the camera is flicking", "not tracked")


def test_tracks_without_the_flick_are_refused_and_not_guessed(filmed):
    clean = read_tracks(filmed / TRACKS)
    with pytest.raises(InputError, match="--offset"):
        synchronise(Footage(filmed / VIDEO), Tracks(spoiled(clean.camera, 0, 300), spoiled(clean.turntable, 1, 300)))


def test_a_bag_and_a_spreadsheets_csv_give_the_same_tracks(filmed, tmp_path):
    clean = read_tracks(filmed / TRACKS)
    with BagWriter(tmp_path) as bag:
        for topic, poses in {"/vicon/Camera/pose": clean.camera, "/vicon/turntable/pose": clean.turntable}.items():
            for time_s, position, rotation in zip(poses.times_s + 50, poses.positions_m, poses.rotations, strict=True):
                message = bag_messages.pose(bag_messages.header(time_s, "world"), position)
                turn = message.pose.orientation
                turn.x, turn.y, turn.z, turn.w = quaternion_from_rotation(rotation)
                bag.write(topic, time_s, message)
    assert np.allclose(read_tracks(tmp_path).turntable.rotations, clean.turntable.rotations, atol=1e-5)
    with pytest.raises(InputError, match="--camera-topic"):
        read_tracks(tmp_path, ("/gimbal", ""))
    lines = [", ".join(["note", *line.split(",")[::-1]]).title() for line in (filmed / TRACKS).read_text().splitlines()]
    (tmp_path / "t.csv").write_text("\r\n".join([*lines, ",,,", ""]), encoding="utf-8-sig")
    assert np.array_equal(read_tracks(tmp_path / "t.csv").camera.positions_m, clean.camera.positions_m)
    (tmp_path / "t.csv").write_text((filmed / TRACKS).read_text() + "99" + ",#N/A" * 14)
    assert np.array_equal(read_tracks(tmp_path / "t.csv").camera.times_s, clean.camera.times_s)
    (tmp_path / "t.csv").write_text(
        "Take 3\n\n" + (filmed / TRACKS).read_text().replace(",", ";").replace(".", ",").replace("_", " ")
    )
    assert np.array_equal(read_tracks(tmp_path / "t.csv").camera.positions_m, clean.camera.positions_m)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["1,2,3"], "line 2"),
        ([f"{k / 50}" + ",0,0,0,0,0,0,x" * 2 for k in range(20)], "line 2"),
        ([f"{k / 50}" + ",0,0,0,0,0,0,2" * 2 for k in range(20)], "unit quaternions"),
        ([f"{k * 10**7}" + ",0,0,0,0,0,0,1" * 2 for k in range(20)], "seconds"),
        ([f"{k / 50},0,0,0,0,0,0,1,,,,,,," for k in range(20)], "turntable has 0 poses"),
    ],
)
def test_bad_tracks_name_their_fault(tmp_path, rows, cause):
    (tmp_path / "t.csv").write_text("\n".join([",".join(COLUMNS), *rows]))
    with pytest.raises(InputError, match=cause):
        read_tracks(tmp_path / "t.csv")


def test_sampling_is_even_over_angles_and_classes():
    def seen(azimuth, name="a"):
        return Cutout(file="", name=name, azimuth_deg=azimuth, elevation_deg=5)

    cutouts = [*[seen(1)] * 9, seen(100), seen(0, "b")]
    assert even_chances(cutouts)[[0, 9, 10]] == pytest.approx([0.25 / 9, 0.25, 0.5])
    assert heat_map([Cutout(file="")]) is None
    assert (heat_map(cutouts) != heat_map(cutouts[:9])).any()
