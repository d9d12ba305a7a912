import cv2
import numpy as np
import pytest
from encodings_of import encoded
from scenes import photograph, trunk, wall, world_with
from sklearn.metrics import log_loss, roc_auc_score

from genesis_perception import CollisionPredictor
from genesis_perception.collision.baselines import Blind
from genesis_perception.collision.card import MODEL_CAMERA
from genesis_perception.collision.scores import Tally, score_collision
from genesis_perception.collision.warp import Warp, view_of
from motion_primitives import label_primitives
from synfly_core import Camera, InputError
from synfly_core.frames import IDENTITY, rotation_from_rpy
from synfly_core.vehicle import Vehicle
from synfly_flight import FlightStack, PilotSettings
from synfly_flight.message_events import picture_of
from synfly_sim import Style, World

CAMERA, CRUISE, STEADY = Camera.from_fov(320, 240, 90), [3, 0, 0], [0, 0, 0]
LENSES = {
    "narrow": Camera.from_fov(320, 240, 60),
    "1080p": Camera.from_fov(1920, 1080, 100),
    "wide": Camera.from_fov(640, 480, 150),
    "fisheye": Camera.from_fov(400, 300, 140, fisheye=True),
    "barrel": Camera(640, 480, 438, 437, 305, 243, (-0.2, 0.05, 0.001, 0.0005)),
    "tiny": MODEL_CAMERA,
}


@pytest.fixture(scope="module")
def predictor():
    return CollisionPredictor.load()


@pytest.mark.parametrize("rpy", [(0, 0, 0), (0.2, -0.3, 0.1), (np.pi, 0.2, 0)], ids=["level", "tilted", "upside down"])
@pytest.mark.parametrize("lens", LENSES)
def test_any_lens_and_mount_warps_to_the_level_view(lens, rpy):
    world, rotation = World.load("courtyard"), rotation_from_rpy(*rpy)
    level = cv2.resize(photograph(world, CAMERA)[0], (64, 48), interpolation=cv2.INTER_AREA)
    warped = Warp(LENSES[lens], MODEL_CAMERA)(photograph(world, LENSES[lens], rotation)[0], rotation)
    seen = warped[..., 3] == 255
    assert seen.mean() > 0.25
    assert np.abs(warped[..., :3].astype(int) - level)[seen].mean() < (6 if lens == "tiny" else 3)


@pytest.mark.parametrize(
    ("fov_deg", "rpy"), [(60, (0, 0, 0)), (90, (0.3, 0.3, 0.4)), (60, (0, 0.6, 0)), (120, (0, 0, np.pi))]
)
def test_what_the_real_camera_cannot_see_is_blocked(predictor, fov_deg, rpy):
    camera, pose = Camera.from_fov(320, 240, fov_deg), {"level_from_camera": rotation_from_rpy(*rpy)}
    image = photograph(world_with(), camera, *pose.values())[0]
    unseen = label_primitives(np.full((240, 320), np.inf), camera, [1, 0, 0], STEADY, **pose) == 1
    assert unseen.sum() >= 50
    assert (predictor.predict(image, camera, [1, 0, 0], STEADY, **pose)[unseen] == 1).all()


def test_the_models_own_camera_is_seen_whole_and_unchanged():
    image = photograph(World.load("forest"), MODEL_CAMERA)[0]
    warped = Warp(MODEL_CAMERA, MODEL_CAMERA)(image, IDENTITY)
    assert np.array_equal(warped[..., :3], image)
    assert view_of(warped, MODEL_CAMERA).left_rad == pytest.approx(np.pi / 4)


@pytest.mark.parametrize("style", [Style.CRUDE, Style.UNSEEN])
@pytest.mark.parametrize(
    "things", [[], [trunk(4, 1)], [trunk(4, -1)], [wall(3, 0, 20)]], ids=["open", "left", "right", "wall"]
)
def test_the_shipped_model_sees_plain_cases_in_looks_it_never_trained_on(predictor, things, style):
    image, depth = photograph(world_with(*things), CAMERA, style=style)
    probabilities, labels = (
        predictor.predict(image, CAMERA, CRUISE, STEADY),
        label_primitives(depth, CAMERA, CRUISE, STEADY),
    )
    assert (probabilities.shape, probabilities.dtype) == ((121,), np.float32)
    assert ((probabilities < 0.05) & (labels == 1)).sum() <= 1
    assert (probabilities < 0.05).sum() >= 0.5 * (labels == 0).sum()


def test_a_larger_vehicle_gets_less_room_and_too_large_a_one_is_refused(predictor):
    image = photograph(world_with(trunk(4, 1)), CAMERA)[0]
    small, large = (predictor.predict(image, CAMERA, CRUISE, STEADY, vehicle_radius_m=radius) for radius in (0.1, 0.45))
    assert (large >= small).all()
    assert (large < 0.05).sum() < (small < 0.05).sum()
    for vehicle in (Vehicle(vehicle_radius_m=0.46), Vehicle(vehicle_radius_m=0.4, camera_position_m=(0, 0.2, 0))):
        with pytest.raises(InputError, match="can allow for"):
            FlightStack(predictor, PilotSettings(), vehicle)


def test_it_vouches_for_nothing_past_its_card(predictor):
    image = photograph(world_with(), CAMERA)[0]
    slow, fast = predictor.predict(image, CAMERA, [CRUISE, [6, 0, 0]], [STEADY, STEADY])
    assert (slow.min() < 0.05, fast.min()) == (True, 1)
    with pytest.raises(InputError, match="trained for"):
        FlightStack(predictor, PilotSettings(speed_cap_mps=5), Vehicle())
    with pytest.raises(InputError, match="flying height"):
        predictor.settings.check_height(5)
    with pytest.raises(InputError, match="uint8"):
        predictor.predict(image / 255, CAMERA, CRUISE, STEADY)


def test_scores_expose_a_predictor_that_does_not_look(predictor, forest_data):
    frames = [(frame, forest_data.manifest.camera) for frame in forest_data][::4]
    unseeing = Blind()
    unseeing.settings = predictor.settings
    ours, blind = (score_collision(perception, frames) for perception in (predictor, unseeing))
    assert ours["image_blind"] == blind["image_blind"]
    assert (blind["model"]["in_view"]["auroc"], blind["model"]["in_view"]["pass_rate"]) == (0.5, 1.0)
    assert blind["model"]["all"]["auroc"] > 0.7
    assert blind["model"]["in_view"]["false_safe_rate"] > 0.15
    assert ours["image_blind"]["in_view"]["auroc"] < 0.8
    assert ours["model"]["in_view"]["auroc"] > 0.97
    assert ours["model"]["in_view"]["false_safe_rate"] < 0.015


def test_scores_agree_with_scikit_learn():
    rng, tally = np.random.default_rng(0), Tally()
    probabilities = rng.beta(0.3, 0.3, (64, 121)).clip(1e-5, 1 - 1e-5)
    labels = np.where(rng.random((64, 121)) < 0.1, 2, rng.random((64, 121)) < probabilities**0.7)
    tally.add(probabilities, labels, np.zeros((64, 121), bool), 0)
    said, truth, scores = probabilities[labels < 2], labels[labels < 2], tally.scores()["model"]["all"]
    assert (scores["auroc"], scores["log_loss"]) == pytest.approx(
        (roc_auc_score(truth, said), log_loss(truth, said)), abs=1e-3
    )
    assert (scores["false_safe_rate"], scores["pass_rate"]) == (
        truth[said < 0.05].mean(),
        (said[truth == 0] < 0.05).mean(),
    )


@pytest.mark.parametrize(
    ("size", "decoded"), [((640, 480), 160), ((1920, 1080), 240), ((642, 480), 321), ((160, 120), 160)]
)
def test_a_jpeg_that_is_decoded_small_shows_the_network_the_same_picture(size, decoded):
    camera = Camera.from_fov(*size, 90)
    message = encoded(photograph(World.load("forest"), camera, style=Style.RANDOMISED)[0], "jpeg")
    small, whole = (picture_of(message, told, CollisionPredictor.load()) for told in (camera, ""))
    assert (small.shape[1], whole.shape[1]) == (decoded, size[0])
    seen, wanted = (Warp(camera.for_image(image), MODEL_CAMERA)(image, np.eye(3))[8:40] for image in (small, whole))
    assert cv2.absdiff(seen, wanted).mean() < 0.25 * cv2.absdiff(wanted[:, 1:], wanted[:, :-1]).mean()
