"""PennSyn2Real's tables on real images. Whatever exists under out/mav is not made again."""

import argparse
from dataclasses import replace

import cv2
import numpy as np
from drone_sets import CLASSES, DATA, ROOT, drone_free, halmstad, mavnet
from sites import cached
from tables import header, remembered, row

from genesis_perception import Segmenter
from genesis_perception.segmentation.scores import score_segmenter
from genesis_perception.training.segmenter import train_segmenter
from mav_detector import Detection, Detector
from mav_detector.capture.composite import Recipe
from mav_detector.capture.cutouts import read_cutouts
from mav_detector.capture.key import key
from mav_detector.detector import DetectorSettings
from mav_detector.scores import score_detector
from mav_detector.training.detector import train_detector
from synfly.datasets.compositing import composite_dataset
from synfly.datasets.filming import Subject, film_cutouts, subjects_of
from synfly.flights.campaign import fly_campaign
from synfly_core import Camera
from synfly_core.resources import shipped
from synfly_io.dataset import IGNORED
from synfly_io.footage import Footage
from synfly_io.pictures import read_picture
from synfly_sim import World
from synfly_sim.course import Course
from synfly_sim.turntable.multirotors import TYPES

SHIPPED = shipped("models") / "mav_detector.onnx"
RATES = ("precision", "recall", "f1", "false_alarms_per_image")


class DarkestSpot:
    """One answer an image: the pixel that is darkest against its surroundings, weighed by how plain those are."""

    settings = DetectorSettings(classes=["drone"], threshold=0.5)

    def detect(self, image, threshold):
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        dark = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((15, 15))).astype(np.float32)
        x, y = cv2.minMaxLoc(dark / (cv2.blur(dark, (81, 81)) + 1))[3]
        return [Detection((x - 8, y - 8, x + 8, y + 8), 1.0, "drone")]


def rates(scores, rule):
    return ["-" if scores[rule][name] is None else f"{scores[rule][name]:.2f}" for name in RATES]


def filmed(name, subjects, variants, views, seed):
    if not (ROOT / name).exists():
        film_cutouts(subjects_of(subjects), variants, (176, 144), views, seed, ROOT / name)
    return read_cutouts(ROOT / name)


def trained(train, name, data, minutes, **options):
    if not (out := ROOT / f"{name}-{minutes:g}min.onnx").exists():
        train([data], out, minutes=minutes, **options)
    return out


def site_frames():
    """Nobody here has MAVNet's drone to film, so the family's two research types stand in for it."""

    def make(out):
        cutouts = filmed("site_cutouts", ["research", "research_stereo"], 80, 6, 1) + filmed(
            "site_distractors", ["furniture", "junk"], 100, 3, 1
        )
        recipe = Recipe((320, 256), sizes_px=(18, 100), even_angles=False, one_class="drone")
        return composite_dataset(cutouts, [Footage(DATA / "mav/mavnet/train")], recipe, 8000, 0, out)

    return cached(ROOT / "site_frames", make)


def zero_shot():
    detector = Detector(SHIPPED)
    header(
        f"images ({given.part})",
        "frames",
        "detector",
        "matched by",
        "precision",
        "recall",
        "F1",
        "false alarms an image",
    )
    outdoors, hall = halmstad(given.part), mavnet(given.part)
    for name, rival in {"ours": detector, "darkest spot": DarkestSpot()}.items():
        row(
            "Halmstad",
            len(outdoors),
            name,
            "centre in box",
            *rates(score_detector(rival, outdoors, CLASSES), "centre_in_box"),
        )
    for name, kinds in {
        "Halmstad, its drone clips": ["DRONE"],
        "Halmstad, birds": ["BIRD"],
        "Halmstad, aeroplanes": ["AIRPLANE"],
    }.items():
        row(
            name,
            len(frames := halmstad(given.part, kinds)),
            "ours",
            "centre in box",
            *rates(score_detector(detector, frames, CLASSES), "centre_in_box"),
        )
    scores = score_detector(detector, hall, CLASSES)
    for rule, title in {"centre_in_box": "centre in box", "iou_50": "IoU 0.5"}.items():
        row("MAVNet", len(hall), "ours", title, *rates(scores, rule))
    for name, frames in drone_free(given.part).items():
        row(
            name,
            len(frames),
            "ours",
            "-",
            "-",
            "-",
            "-",
            rates(score_detector(detector, frames, CLASSES), "iou_50")[-1],
        )


def shots():
    real = mavnet("tuning")
    synthetic, every = (
        trained(train_detector, "site", site_frames(), 3 * given.minutes, start_from=SHIPPED),
        sum(len(frame.objects) for frame in real),
    )
    header("pre-trained on", "shots", "AP50", "AP", "precision", "recall", "F1", "false alarms an image")

    def show(start, count, model):
        scores = remembered(
            ROOT / f"{model.stem}-{given.part}.json",
            lambda: score_detector(Detector(model), mavnet(given.part), CLASSES),
        )
        row(start, count, f"{scores['ap50']:.3f}", f"{scores['ap']:.3f}", *rates(scores, "iou_50"))

    show("synthetic, other backgrounds", 0, SHIPPED)
    show("synthetic", 0, synthetic)
    for name, start in {"synthetic": synthetic, "ImageNet": None}.items():
        for count in (1, 5, 50, 200, every):
            model = trained(train_detector, f"{name}-{count}", real, given.minutes, start_from=start, shots=count)
            show(name, f"all {count}" if count == every else count, model)


def segmentation():
    """`val` labels the camera's own airframe as background, and `train` has it painted out."""
    airframe = np.mean([frame.classes == IGNORED for frame in mavnet("tuning").sample(100)], 0) > 0.5
    header("trained on", "IoU", "FN rate", "FP rate", "IoU outside the airframe")
    site = trained(train_detector, "site", site_frames(), 3 * given.minutes, start_from=SHIPPED)
    rows = {
        "synthetic": (site_frames(), None),
        "synthetic, from the detector": (site_frames(), site),
        "real": (mavnet("tuning"), None),
    }
    for name, (data, start) in rows.items():
        model = trained(train_segmenter, f"segmenter-{name}", data, 3 * given.minutes, start_from=start)
        masked = (replace(frame, classes=np.where(airframe, IGNORED, frame.classes)) for frame in mavnet(given.part))
        whole, outside = (
            score_segmenter(Segmenter(model), frames, CLASSES)["classes"]["drone"]
            for frames in (mavnet(given.part), masked)
        )
        figures = *(whole[name] for name in ("iou", "false_negative_rate", "false_positive_rate")), outside["iou"]
        row(name, *(f"{100 * figure:.2f}" for figure in figures))


def types():
    """One drone of each type is a class. A fifth of its views, and of the backgrounds, are held out."""
    photos, cutouts = (
        sorted((DATA / "backgrounds/polyhaven").glob("*.jpg")),
        filmed("types_cutouts", ["multirotors"], 1, 80, 2),
    )

    def frames(name, views, backgrounds, count):
        recipe = Recipe((256, 192), sizes_px=(40, 100), even_angles=False)
        return cached(
            ROOT / name, lambda out: composite_dataset(views, list(map(Footage, backgrounds)), recipe, count, 0, out)
        )

    seen = frames("types", [cutout for index, cutout in enumerate(cutouts) if index % 5], photos[:88], 6000)
    model, test = (
        trained(train_detector, "types", seen, 4 * given.minutes, start_from=SHIPPED),
        frames("types_test", cutouts[::5], photos[88:], 600),
    )
    scores = score_detector(Detector(model), test, test.manifest.classes)
    cells = [
        (name, f"{found['ap50']:.2f}", f"{found['ap']:.2f}")
        for name, found in (scores["classes"] | {"**mean**": scores}).items()
    ]
    header(*("type", "AP50", "AP") * 3)
    for first in range(len(cells) // 3):
        row(*(cell for group in cells[first :: len(cells) // 3] for cell in group))


def keying():
    def overlap(image, truth):
        keyed, alpha = key(image), np.zeros(truth.shape)
        (x, y), (height, width, _) = keyed.corner_px, keyed.rgba.shape
        alpha[y : y + height, x : x + width] = keyed.rgba[..., 3] / 255
        return ((alpha > 0.5) & (truth > 0.5)).sum() / ((alpha > 0.5) | (truth > 0.5)).sum()

    header("footage", "matte IoU")
    for name in ("object_2.png", "object_3.png"):
        truth = read_picture(DATA / "greenscreen/alpha" / name, cv2.IMREAD_GRAYSCALE) / 255
        row(f"real: {name}", f"{overlap(read_picture(DATA / 'greenscreen' / name), truth):.3f}")
    found = [
        overlap(*Subject(name).studio((1280, 720), 1000)[0].film(number, 0.4)) for number, name in enumerate(TYPES)
    ]
    row(f"virtual: {len(found)} types at 720p", f"{np.mean(found):.3f}, and {min(found):.3f} at worst")


def following():
    """The last two columns are of the flights that arrived."""
    runs = fly_campaign(
        Course(World.load("forest"), camera=Camera.from_fov(320, 240, 90), follow_m=4.0), "collision", 10
    ).verdicts
    in_view, gap_m = np.mean([(run.leader_in_view, run.mean_gap_m) for run in runs if run.outcome == "goal"], 0)
    header("courses", "with the leader at the end", "crash", "lost it", "leader in view", "mean gap, m")
    row(
        len(runs),
        *map([run.outcome for run in runs].count, ("goal", "crash", "timeout")),
        f"{in_view:.0%}",
        f"{gap_m:.1f}",
    )


TABLES = {table.__name__: table for table in (zero_shot, shots, segmentation, types, keying, following)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tables", nargs="+", choices=TABLES)
parser.add_argument("--minutes", type=float, default=1, help="of a few-shot cell; the others take 3 or 4 times that")
parser.add_argument("--part", choices=("tuning", "final"), default="final", help="of the real images")
given = parser.parse_args()
for table in given.tables:
    TABLES[table]()
