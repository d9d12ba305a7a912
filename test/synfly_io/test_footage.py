import array
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from scenes import EYE_M, photograph, trunk, wall, world_with
from sensor_msgs.msg import CompressedImage

from synfly_core import Camera, InputError
from synfly_core.frames import CAMERA_FROM_OPTICAL, quaternion_from_rotation, rigid, rotation_from_rpy
from synfly_io.bag_depth import DepthOptions
from synfly_io.bags import Bag, Topics
from synfly_io.depth import registered, shrunk
from synfly_io.footage import Footage
from synfly_io.image_messages import depth_from_message
from synfly_io.importing import import_footage
from synfly_sim.renderer import Renderer
from synfly_sim.scene import build_scene

CAMERA = Camera.from_fov(160, 120, 80)
WORLD = world_with(trunk(4, 1), wall(7, 0, 30))


def imported(source, out, camera=None):
    footage = Footage(source, camera, Topics(), DepthOptions())
    return list(import_footage(footage, out, 320)), footage


def test_a_folder_of_photographs_as_users_have_it(tmp_path):
    folder = tmp_path / "mes photos/jour 2"
    folder.mkdir(parents=True)
    pictures = {
        "1.png": np.full((480, 640, 3), (0, 0, 200), np.uint8),
        "2.JPG": np.full((900, 300), 90, np.uint8),
        "10.png": np.full((48, 64, 4), 40 * 256, np.uint16),
    }
    for name, pixels in pictures.items():
        (folder / name).write_bytes(cv2.imencode(name[-4:].lower(), pixels)[1].tobytes())
    for name in ("notes.txt", "._1.png", "broken.jpg"):
        (folder / name).write_text("not a picture")
    frames, footage = imported(folder.parent, tmp_path / "out")
    assert [frame.image[0, 0].tolist() for frame in frames] == [[200, 0, 0], [90] * 3, [40] * 3]
    assert (frames[1].image.shape, footage.skipped, footage.has_depth) == ((240, 320, 3), 1, False)


def test_a_video(synfly, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "walk.MP4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, (640, 480))
    for _ in range(12):
        video.write(np.full((480, 640, 3), (30, 90, 200), np.uint8))
    video.release()
    frames, _ = imported(tmp_path / "walk.MP4", tmp_path / "out")
    assert (len(frames), frames[-1].image[0, 0]) == (12, pytest.approx([200, 90, 30], abs=8))
    assert "no depth" in synfly("evaluate", "collision", tmp_path / "out", status=2).stderr
    (tmp_path / "text.mp4").write_text("not a video")
    (line,) = synfly("import", tmp_path / "text.mp4", "--out", tmp_path / "other", status=2).stderr.splitlines()
    assert "no frame could be read" in line


@pytest.mark.parametrize(
    "world_from_ours", [np.eye(3), CAMERA_FROM_OPTICAL.T, rotation_from_rpy(-np.pi / 2, 0, 0)], ids=["z", "-y", "+y"]
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_tum_folder_whichever_way_is_up(tmp_path, world_from_ours, encoding, newline):
    tilt, lists = rotation_from_rpy(0.1, 0.4, 0), {"rgb": ["# a comment"], "depth": [], "groundtruth": []}
    image, depth = photograph(WORLD, CAMERA, tilt)
    cv2.imwrite(str(tmp_path / "a colour.png"), image[..., ::-1])
    cv2.imwrite(str(tmp_path / "depth.png"), (5000 * depth * (depth < 13)).astype(np.uint16))
    for second, yaw in enumerate((0.0, 0.3, 0.6)):
        turn = quaternion_from_rotation(world_from_ours @ rotation_from_rpy(0.1, 0.4, yaw) @ CAMERA_FROM_OPTICAL)
        lists["rgb"].append(f"{second}.00\ta colour.png ")
        lists["depth"].append(f"{second}.{'01' if second < 2 else '50'} depth.png")
        lists["groundtruth"].append(f"{second}.005 0 0 0 " + " ".join(map(str, turn)))
    for name, lines in lists.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n\n", encoding, newline=newline)
    with pytest.raises(InputError, match="--camera"):
        imported(tmp_path, tmp_path / "out")
    frames, _ = imported(tmp_path, tmp_path / "out", CAMERA)
    assert np.array_equal(frames[1].image, image)
    assert frames[1].depth_m == pytest.approx(depth * (depth < 13), abs=0.002)
    assert frames[1].level_from_camera == pytest.approx(tilt, abs=1e-5)
    assert not frames[2].depth_m.any()  # its depth is half a second away


def test_the_hololens_looks_down_as_its_source_says(data):
    stills = list(Footage(data / "rgbd/hololens_office", None, Topics(), DepthOptions()))
    assert len(stills) == 373
    assert np.median([np.degrees(-np.arcsin(still.level_from_camera[2, 0])) for still in stills]) == pytest.approx(
        25, abs=10
    )


@given(st.integers(0, 10**6))
def test_registered_depth_is_what_the_colour_camera_would_measure(seed):
    rng, lens = np.random.default_rng(seed), Camera.from_fov(424, 240, 95)
    turn, place = rotation_from_rpy(*rng.normal(0, 0.1, 3)), rng.normal(0, 0.05, 3)
    renderer, optical = Renderer(build_scene(WORLD, rng)), rigid(CAMERA_FROM_OPTICAL, np.zeros(3))
    depth = registered(
        renderer.shoot(lens, EYE_M + place, turn).depth_m, lens, CAMERA, optical.T @ rigid(turn, place) @ optical
    )
    truth = renderer.shoot(CAMERA.resized(*depth.shape[::-1]), EYE_M, np.eye(3)).depth_m
    assert (depth > 0).mean() > 0.65
    low, middle, high = np.quantile((depth / truth)[depth > 0], (0.1, 0.5, 0.9))
    assert 0.9 < low <= middle <= high < 1.04  # shrinking by the minimum errs towards near


def test_shrinking_keeps_a_thin_obstacle_and_ignores_holes():
    depth = np.full((480, 640), 9, np.float32)
    depth[:, 301], depth[::2, ::2] = 2, 0
    assert set(np.unique(shrunk(depth, 64, 48))) == {2, 9}


def test_compressed_depth(data):
    def only(name, topic):
        return depth_from_message(
            next(Bag(data / "bags/spot_ros1" / name).read({f"/spot/depth/frontleft/image{topic}"})).message
        )

    raw = only("raw.bag", "")
    assert 0.1 < np.median(raw[raw > 0]) < 10
    assert np.array_equal(only("compressed.bag", "/compressed"), raw)
    assert np.array_equal(only("compressedDepth.bag", "/compressedDepth"), raw)


def test_compressed_float_depth_is_inverse_depth():
    scale, offset = 10100.0, -1009.0
    png = cv2.imencode(".png", np.array([[0, scale / 2 + offset], [scale / 5 + offset, 0]], np.uint16))[1].tobytes()
    message = CompressedImage(
        format="32FC1; compressedDepth png", data=array.array("B", struct.pack("<iff", 0, scale, offset) + png)
    )
    assert depth_from_message(message) == pytest.approx(np.array([[0, 2], [5, 0]]), abs=0.01)


def test_a_phones_photograph_is_turned_upright(tmp_path):
    exif, pixels = Image.Exif(), np.zeros((40, 80, 3), np.uint8)
    exif[ExifTags.Base.Orientation], pixels[:, :40] = 6, 255  # stored on its side, with the top at the left
    Image.fromarray(pixels).save(tmp_path / "IMG_1.JPEG", exif=exif)
    (still,) = Footage(tmp_path)
    assert (still.image_rgb.shape, still.image_rgb[5, 20, 0] > 250 > 5 > still.image_rgb[75, 20, 0]) == (
        (80, 40, 3),
        True,
    )


def test_a_phones_video_is_turned_upright_and_keeps_its_uneven_times(tmp_path):
    path, times_ms, pixels = (
        tmp_path / "vidéo du hangar.MOV",
        [0, 33, 66, 166, 200, 300],
        np.zeros((48, 64, 3), np.uint8),
    )
    pixels[:, :32] = 255
    with av.open(str(path), "w") as file:
        stream = file.add_stream("h264", rate=30, width=64, height=48)
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        for time_ms in times_ms:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = time_ms, stream.time_base
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    # The track's matrix, as a phone that is held upright writes it.
    content = path.read_bytes()
    at = content.index(b"tkhd") + 44
    path.write_bytes(content[:at] + struct.pack(">6i", 0, 1 << 16, 0, -(1 << 16), 0, 0) + content[at + 24 :])
    stills = list(Footage(path))
    assert [1000 * still.time_s for still in stills] == pytest.approx(times_ms, abs=1)
    image = stills[-1].image_rgb
    assert (image.shape, image[5, 20, 0] > 240 > 15 > image[58, 20, 0]) == ((64, 48, 3), True)


def test_a_phones_panorama(synfly, tmp_path):
    Image.new("RGB", (12000, 1500), (200, 0, 0)).save(tmp_path / "wide.jpg")
    (frame,), _ = imported(tmp_path / "wide.jpg", tmp_path / "out")
    assert (frame.image.shape, frame.image[0, 0, 0]) == ((40, 320, 3), pytest.approx(200, abs=2))
    assert "0 detections in 1 frames" in synfly("detect", tmp_path / "wide.jpg").stdout
