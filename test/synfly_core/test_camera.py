import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synfly_core import Camera, InputError

ROS_FILE = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [400, 0, 320, 0, 410, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.1, 1e-2, 0, 0, 0]}
"""


@pytest.mark.parametrize(
    ("name", "size", "fx", "first_coefficient", "fisheye"),
    [
        ("ros_plumb_bob.yaml", (640, 480), 438.783, -0.36198, False),
        ("ros_equidistant.yaml", (720, 540), 347.548, -0.03965, True),
        ("kalibr_camchain.yaml", (1280, 720), 863.728, 0.08853, False),
        ("opencv_filestorage.yml", (640, 480), 452.511, 0.12137, False),
    ],
)
def test_real_calibrations(data, name, size, fx, first_coefficient, fisheye):
    camera = Camera.load(data / "calibration" / name)
    assert ((camera.width, camera.height), camera.fisheye) == (size, fisheye)
    assert (camera.fx, camera.distortion[0]) == pytest.approx((fx, first_coefficient), abs=1e-3)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "camera.yaml").write_text(ROS_FILE, encoding=encoding, newline=newline)
    assert Camera.load(tmp_path / "camera.yaml") == Camera(640, 480, 400, 410, 320, 240, (-0.1, 0.01))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROS_FILE.replace("[400", "[0"), "not calibrated"),
        (ROS_FILE.replace("[400", "[.nan"), "NaN"),
        (ROS_FILE.replace("plumb_bob", "omni"), "unknown distortion model"),
        (ROS_FILE.replace("image_width", "width"), "image_width"),
        (ROS_FILE + "image_width: 320\n", "duplicate key"),
        (ROS_FILE.replace("640", "64000"), "32000"),
        ("", "key: value"),
        ("a: [", "not valid YAML"),
        ("a: " + "[" * 5000, "nested at most"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("#" * 300_000, "at most"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "camera.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Camera.load(tmp_path / "camera.yaml")


@given(st.integers(0, len(ROS_FILE)), st.integers(0, 8), st.binary(max_size=4))
def test_a_mangled_file_gives_a_camera_or_a_clear_error(tmp_path_factory, at, dropped, inserted):
    path = tmp_path_factory.mktemp("mangled") / "camera.yaml"
    path.write_bytes(ROS_FILE.encode()[:at] + inserted + ROS_FILE.encode()[at + dropped :])
    try:
        outcome = Camera.load(path).fx > 0
    except InputError as error:
        outcome = str(path) in str(error)
    assert outcome


@given(st.floats(50, 150), st.booleans(), st.floats(-0.02, 0.02))
def test_rays_project_back_to_their_pixels(fov_deg, fisheye, k1):
    base = Camera.from_fov(32, 12, fov_deg, fisheye)
    camera = Camera(32, 12, base.fx, base.fy, base.cx, base.cy, (k1 * (fov_deg < 100),), fisheye)
    pixels = camera.project(camera.rays().reshape(-1, 3)).reshape(12, 32, 2)
    assert pixels == pytest.approx(np.stack(np.meshgrid(range(32), range(12)), -1), abs=0.01)


def test_a_calibration_scales_to_another_resolution_but_not_to_another_shape():
    camera = Camera.from_fov(640, 480, 90)
    assert camera.for_image(np.zeros((48, 64))) == Camera.from_fov(64, 48, 90)
    with pytest.raises(InputError, match="640x360"):
        camera.for_image(np.zeros((360, 640)))


def test_a_distortion_that_folds_back_shows_nothing_twice():
    folding = Camera(320, 240, 160, 160, 159.5, 119.5, (-0.3,))
    row = folding.pixels_seen_by(Camera.from_fov(201, 3, 140))[1, :, 0]
    assert row[0] == row[-1] == -10
    assert (np.diff(row[row > -10]) > 0).all()
