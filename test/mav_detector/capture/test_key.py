import json

import cv2
import numpy as np
import pytest

from mav_detector.capture.key import key
from synfly.datasets.filming import Subject
from synfly_io.pictures import read_picture, write_picture


def matte(keyed, shape):
    alpha, (x, y) = np.zeros(shape[:2]), keyed.corner_px
    alpha[y : y + len(keyed.rgba), x : x + keyed.rgba.shape[1]] = keyed.rgba[..., 3] / 255
    return alpha


def screen(colour=(50, 180, 70), width=960, height=540):
    light = np.linspace(0.6, 1.1, width)[:, None] * np.linspace(1.0, 0.8, height)[:, None, None]
    return (light * colour + np.random.default_rng(0).normal(0, 1.5, (height, width, 3))).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("name", ["object_2.png", "object_3.png"])
def test_real_photos_match_their_published_mattes(data, name):
    image = read_picture(data / "greenscreen" / name)
    truth, found = (
        read_picture(data / "greenscreen/alpha" / name, cv2.IMREAD_GRAYSCALE) > 127,
        matte(key(image), image.shape) > 0.5,
    )
    assert (truth & found).sum() / (truth | found).sum() > 0.9


@pytest.mark.parametrize("seed", range(6))
def test_a_filmed_drone_is_cut_out_without_the_room_or_the_green(seed):
    studio, rng = Subject(["white_shell", "hexacopter", "caged"][seed % 3]).studio((640, 360), seed)
    image, truth = studio.film(rng.uniform(0, 6), rng.uniform(-0.6, 0.6))
    keyed = key(image)
    found, (red, green, blue, _) = matte(keyed, image.shape), np.moveaxis(keyed.rgba, -1, 0)
    assert np.minimum(found, truth).sum() / np.maximum(found, truth).sum() > 0.8
    assert (green <= np.maximum(red, blue)).all()
    assert not keyed.doubt


@pytest.mark.parametrize("colour", [(50, 180, 70), (30, 70, 200), (130, 200, 80)], ids=["green", "blue", "lime"])
def test_thin_arms_and_spinning_propellers_stay_and_a_soft_shadow_goes(colour):
    image = screen(colour).astype(np.float32)
    image *= (
        1
        - 0.45
        * cv2.GaussianBlur(cv2.circle(np.zeros((540, 960), np.float32), (480, 400), 80, 1, -1), (0, 0), 30)[..., None]
    )
    image *= 1 - 0.35 * cv2.ellipse(np.zeros((540, 960), np.float32), (680, 250), (80, 30), 0, 0, 360, 1, -1)[..., None]
    image[230:300, 430:530], image[262:264, 250:690] = 25, 25
    image[:, :70] = (140, 110, 90)  # the wall beside the screen
    alpha = matte(key(image.astype(np.uint8)), image.shape)
    assert alpha[262:264, 260:420].mean() > 0.85
    assert 0.25 < alpha[230:245, 660:700].mean() < 0.55
    assert alpha[340:].max() == alpha[:, :200].max() == 0


def test_frames_with_nothing_to_cut_say_why():
    assert key(screen()) == "nothing on the screen"
    assert key(np.full((100, 100, 3), 128, np.uint8)) == "no screen"
    assert key(np.zeros((3, 4000, 3), np.uint8)) == "too small"


def test_the_command_keeps_the_scale_and_flags_what_leaves_the_frame(synfly, tmp_path):
    (photos := tmp_path / "mes photos").mkdir()
    whole, cut = screen(width=3840, height=2160), screen()
    whole[900:1300, 1500:2300], cut[200:330, :500] = 30, 200
    for name, image in {"a.JPG": whole, "b.png": cut, "c.png": screen()}.items():
        cv2.imwrite(str(photos / name), image[..., ::-1])
    result = json.loads(synfly("key", photos, "--out", tmp_path / "out", "--json").stdout)
    first = cv2.imread(result["cutouts"][0], cv2.IMREAD_UNCHANGED)
    assert (first[..., 3] > 127).sum() == pytest.approx(400 * 800, rel=0.02)
    assert (result["doubtful"], result["skipped"]) == (result["cutouts"][1:], {"nothing on the screen": 1})
    assert tuple(read_picture(tmp_path / "out/contact_sheet.jpg")[70, 0]) == pytest.approx((200, 30, 30), abs=50)
    write_picture(tmp_path / "room.png", np.full((90, 120, 3), 99, np.uint8))
    assert "no screen" in synfly("key", tmp_path / "room.png", "--out", tmp_path / "none", status=2).stderr
    assert "no times" in synfly("key", photos, "--rate", 10, "--out", tmp_path / "none", status=2).stderr
    assert not (tmp_path / "none").exists()
