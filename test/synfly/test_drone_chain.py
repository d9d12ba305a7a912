import json

import numpy as np
from rig import Rig
from std_msgs.msg import String

from mav_detector import Detector
from mav_detector.boxes import centres_inside
from synfly_io import Dataset
from synfly_io.dataset import BOX, POSE
from synfly_ros.harness.local_graph import parameter_arguments, private_arguments
from synfly_ros.nodes.detect import DetectNode
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.node import ros_context, spinning


def test_from_a_turntable_video_to_detections_over_ros(synfly, forest_data, tmp_path):
    def run(command):
        return json.loads(synfly(*command.split(), "--json", cwd=tmp_path).stdout)

    run("turntable camera_hexa --resolution 240x160 --frames 100 --out filmed")
    keyed = run("key filmed/turntable.mp4 --tracks filmed/tracks.csv --name mine --every 2 --out cutouts")
    assert (abs(keyed["offset_s"] - 1) < 1 / 30, len(keyed["cutouts"]) > 30) == (True, True)
    assert (tmp_path / "cutouts/coverage.jpg").is_file()
    run(f"composite cutouts {forest_data.folder} --resolution 160x120 --sizes 24,60 --frames 480 --out drones")
    card = run("train detector drones --from mav_detector --minutes 0.15 --out mine.onnx")
    assert (card["settings"]["classes"], card["scores"]["held_out"]["ap50"] > 0.6) == (["mine"], True)
    few = run("train detector drones --from mine.onnx --shots 5 --minutes 0.02 --out few.onnx")
    assert 1 < few["recipe"]["frames"] <= 5
    assert run("evaluate few.onnx drones")["scores"]["centre_in_box"]["f1"] > 0.5
    assert (
        "--shots"
        in synfly("train", "detector", "drones", "--shots", 9999, "--out", "x.onnx", cwd=tmp_path, status=2).stderr
    )

    detector = Detector.load(tmp_path / "mine.onnx")
    frame = next(
        frame
        for frame in list(Dataset(tmp_path / "drones"))[-40:]
        if len(frame.objects) == len(detector.detect(frame.image)) == 1
    )
    assert np.isfinite(frame.objects[:, POSE]).all()
    with ros_context(
        [*private_arguments(), *parameter_arguments({"use_sim_time": True, "model": str(tmp_path / "mine.onnx")})]
    ):
        rig = Rig()
        rig.listen("mav_tracks", String)
        rig.spoil = lambda sent: sent.update(image=messages.image(sent["image"].header, frame.image))
        with spinning(rig, DetectNode()) as rig.spin:
            (drone,) = json.loads(rig.next("mav_tracks").data)["drones"]
    assert (drone["label"], centres_inside(np.array([drone["box_xyxy"]]), frame.objects[:, BOX]).all()) == (
        "mine",
        True,
    )
