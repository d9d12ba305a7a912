import array

import cv2
import numpy as np
import pytest
from encodings_of import BAYER, COLOUR, GREY, YUV, encoded
from hypothesis import given
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader
from scenes import photograph, trunk, world_with
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from genesis_perception import CollisionPredictor
from synfly_core import Camera, InputError
from synfly_core.frames import yaw_rotation
from synfly_core.state import VehicleState
from synfly_io.image_messages import camera_from_message, is_depth, rgb_from_message
from synfly_io.motion_messages import state_from_odometry
from synfly_ros.runtime.messages import messages

CAMERA = Camera.from_fov(640, 480, 90)


@pytest.fixture(scope="module")
def view():
    return photograph(world_with(trunk(4, 0.8), trunk(7, -2)), CAMERA)[0]


@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (13, True)])
@pytest.mark.parametrize("encoding", COLOUR + GREY)
def test_one_view_gives_the_same_probabilities_in_every_encoding(view, encoding, padding, big_endian):
    expected = np.dstack([cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)] * 3) if encoding in GREY else view
    decoded = rgb_from_message(encoded(view, encoding, padding, big_endian))
    assert np.abs(decoded.astype(int) - expected).mean() < 1.5
    predictor = CollisionPredictor.load()
    ours, theirs = (predictor.predict(image, CAMERA, [3, 0, 0], [0, 0, 0]) for image in (decoded, expected))
    assert ours.min() < 0.05 < 0.5 < ours.max()
    if encoding in (*YUV, *BAYER, "jpeg"):  # these lose detail
        assert np.abs(ours - theirs).mean() < 0.03
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (Image(width=4, height=4, step=12, encoding="rgb8", data=[0] * 47), "47 bytes"),
        (Image(width=4, height=4, step=4, encoding="rgb8", data=[0] * 48), "rows of 4"),
        (Image(width=4, height=4, step=8, encoding="16UC1", data=[0] * 32), "depth"),
        (Image(width=4, height=4, encoding="hsv"), "'hsv'"),
        (Image(encoding="rgb8"), "0x0"),
        (CompressedImage(format="jpeg"), "not a JPEG"),
        (CompressedImage(format="jpeg", data=[255, 216, 255, 1]), "not a JPEG"),
        (CompressedImage(format="16UC1; compressedDepth"), "depth"),
    ],
)
def test_an_undecodable_image_names_its_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        rgb_from_message(message)


@given(
    st.sampled_from(COLOUR[:-2] + GREY), st.integers(0, 9), st.integers(0, 9), st.integers(0, 80), st.integers(0, 800)
)
def test_any_header_gives_a_picture_or_a_clear_error(encoding, width, height, step, size):
    message = Image(width=width, height=height, step=step, encoding=encoding, data=array.array("B", bytes(size)))
    try:
        image = rgb_from_message(message)
    except InputError:
        return
    assert (image.shape, image.dtype) == ((height, width, 3), np.uint8)


@pytest.mark.parametrize("bag", ["raw.bag", "compressed.bag"])
def test_images_from_a_real_robot(data, bag):
    with AnyReader([data / "bags/spot_ros1" / bag]) as reader:
        messages = [
            reader.deserialize(raw, link.msgtype) for link, _, raw in reader.messages() if "Image" in link.msgtype
        ]
    pictures = [rgb_from_message(message) for message in messages if not is_depth(message)]
    assert pictures
    assert all(picture.shape[2] == 3 and picture.std() > 5 for picture in pictures)


def test_camera_info():
    camera = Camera(640, 480, 400, 410, 320, 240, (0.1, 0.01, 0, 0), fisheye=True)
    info = messages.camera_info(Header(), camera)
    assert camera_from_message(info) == camera
    assert camera_from_message(info, rectified=True) == Camera(640, 480, 400, 410, 320, 240)
    info.roi.x_offset, info.roi.width, info.roi.height = 100, 400, 480
    assert (camera_from_message(info).width, camera_from_message(info).cx) == (400, 220)
    with pytest.raises(InputError, match="no calibration"):
        camera_from_message(CameraInfo(width=640, height=480))


@pytest.mark.parametrize(
    ("child", "setting", "expected"),
    [
        ("base_link", "auto", (0, 2)),
        ("world", "auto", (2, 0)),
        ("", "auto", (2, 0)),
        ("/odom", "auto", (2, 0)),
        ("base_link", "world", (2, 0)),
        ("", "body", (0, 2)),
    ],
)
def test_the_twists_frame(child, setting, expected):
    message = messages.odometry(VehicleState(5.0, np.zeros(3), yaw_rotation(np.pi / 2), np.array([0, 2.0, 0])))
    message.child_frame_id = child
    assert state_from_odometry(message, 9.0, setting).velocity_world_mps[:2] == pytest.approx(expected)


def test_a_zero_stamp_is_the_arrival_and_a_zero_quaternion_is_invalid():
    message = messages.odometry(VehicleState(0.0, np.zeros(3), np.eye(3), np.zeros(3)))
    assert state_from_odometry(message, 9.0).time_s == 9.0
    message.pose.pose.orientation.w = 0.0
    assert not state_from_odometry(message, 9.0).valid
