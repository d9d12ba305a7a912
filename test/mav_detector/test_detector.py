import json

import numpy as np
import pytest
from drones import MESH, picture_with_drone
from scenes import photograph, world_with

from mav_detector import Detection, Detector
from mav_detector.detector import DetectorSettings
from mav_detector.scores import score_detector
from synfly_core import Camera, InputError
from synfly_core.frames import IDENTITY
from synfly_io import Frame
from synfly_io.dataset import as_objects
from synfly_io.pictures import write_picture
from synfly_io.video import read_video, video_writer


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


@pytest.mark.parametrize(
    ("width", "height", "ahead_m"), [(333, 250, 4), (640, 480, 14), (640, 480, 1.0), (1920, 1080, 6)]
)
def test_boxes_are_in_the_inputs_pixels_from_near_to_far(detector, width, height, ahead_m):
    camera = Camera.from_fov(width, height, 90)
    found, *_ = detector.detect(picture_with_drone(camera, ahead_m, 0.2 * ahead_m, 0.15 * ahead_m), threshold=0.25)
    left, top, right, bottom = found.box_xyxy
    size = camera.fx * MESH.width_m / ahead_m
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx(
        (camera.cx - 0.2 * camera.fx, camera.cy - 0.15 * camera.fx), abs=0.2 * size + 1
    )
    assert (right - left, found.label) == (pytest.approx(size, rel=0.4), "drone")


def test_empty_and_odd_images(detector):
    assert not detector.detect(photograph(world_with(), Camera.from_fov(320, 240, 90))[0])
    for shape in ((1, 1, 3), (5, 3000, 3)):
        assert not detector.detect(np.zeros(shape, np.uint8))
    for image in (np.zeros((40, 40), np.uint8), np.zeros((40, 40, 3)), np.zeros((0, 4, 3), np.uint8)):
        with pytest.raises(InputError, match="uint8"):
            detector.detect(image)


def test_scores_of_known_answers():
    class Scripted:
        settings = DetectorSettings(classes=["a", "b"], threshold=0.5)

        def detect(self, image, threshold):
            boxes = {
                (0, 0, 10, 10): (0.9, "a"),
                (24, 24, 26, 26): (0.8, "b"),
                (1, 0, 11, 10): (0.7, "a"),
                (20, 20, 30, 30): (0.3, "b"),
            }
            return [Detection(box, *rest) for box, rest in boxes.items()]

    frame = Frame(None, None, None, IDENTITY, 0, as_objects([(0, 0, 10, 10, 1, 0, 0, 0), (20, 20, 30, 30, 2, 0, 0, 0)]))
    scores = score_detector(Scripted(), [frame], ["background", "a", "b"])
    assert scores["iou_50"] == pytest.approx(
        {"precision": 1 / 3, "recall": 0.5, "f1": 0.4, "false_alarms_per_image": 2}
    )
    assert scores["centre_in_box"]["f1"] == pytest.approx(0.8)
    assert (scores["classes"]["a"]["ap"], scores["classes"]["b"]["ap50"], scores["ap50"]) == pytest.approx(
        (1, 0.5, 0.75)
    )
    with pytest.raises(InputError, match="classes"):
        score_detector(Scripted(), [frame], ["background", "c", "d"])


def test_the_command_annotates_photos_and_tracks_through_a_video(synfly, tmp_path):
    camera = Camera.from_fov(320, 240, 90)
    with video_writer(tmp_path / "clip.mp4", 320, 240, 20) as add:
        for step in range(12):
            add(picture_with_drone(camera, 4, 0.05 * step))
    frames = json.loads(synfly("detect", tmp_path / "clip.mp4", "--out", tmp_path / "video", "--json").stdout)["frames"]
    assert [item["track_id"] for frame in frames for item in frame["detections"]] == [1] * 12
    assert [time_s for time_s, _ in read_video(tmp_path / "video/annotated.mp4")] == pytest.approx(np.arange(12) / 20)
    (tmp_path / "photos/deep").mkdir(parents=True)
    write_picture(tmp_path / "photos/deep/é.png", picture_with_drone(camera, 4))
    synfly("detect", tmp_path / "photos", "--out", tmp_path / "stills")
    (frame,) = json.loads((tmp_path / "stills/detections.json").read_text())["frames"]
    assert (frame["source"], set(frame["detections"][0])) == (
        str(tmp_path / "photos/deep/é.png"),
        {"box_xyxy", "score", "label"},
    )
    assert (tmp_path / "stills" / frame["annotated"]).is_file()


def test_replay_lists_the_drones_that_it_pictures(synfly, data, tmp_path):
    (tmp_path / "frames").mkdir()
    for number, ahead_m in enumerate((-4, 4)):
        write_picture(tmp_path / f"frames/{number}.png", picture_with_drone(Camera.from_fov(640, 480, 90), ahead_m))
    arguments = [
        "replay",
        tmp_path / "frames",
        "--camera",
        data / "calibration/ros_plumb_bob.yaml",
        "--json",
        "--overwrite",
        "--out",
        tmp_path / "out",
    ]
    assert [frame["time_s"] for frame in json.loads(synfly(*arguments).stdout)["drones"]] == [1]
    assert 'id="drones"' in (tmp_path / "out/report.html").read_text()
    assert not json.loads(synfly(*arguments, "--detector", "none").stdout)["drones"]
