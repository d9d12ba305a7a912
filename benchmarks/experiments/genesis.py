"""GeneSIS-RT's comparison at equal budgets. A figure is the mean over seeds, and ± is half their range."""

import argparse
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr
from sites import GAZEBO_SITE, ROWS, camvid_site, gazebo_site, office_site
from tables import header, remembered, row, spread

from genesis_perception.training.review import SIGNALS
from genesis_perception.translation.translator import Translator
from synfly.flights.campaign import Engine, fly_campaign
from synfly_core.resources import shipped
from synfly_sim import World
from synfly_sim.course import Course

WORLDS = ("warehouse", "courtyard")
PRESET_OF = {"light": "light", "swatches": "swatches", "adapt": "swatches"}
COLLISION = {
    "in-view AUROC": ("auroc", 1, 3),
    "in-view log loss": ("log_loss", 1, 3),
    "false-safe, %": ("false_safe_rate", 100, 1),
    "pass rate, %": ("pass_rate", 100, 0),
}


def models(site, task, name):
    return [
        site.model(
            task,
            name,
            given.cell_minutes,
            seed,
            site.translator(PRESET_OF[name], given.translator_minutes, seed) if name in PRESET_OF else None,
        )
        for seed in range(given.seeds)
    ]


def collision_table(site):
    header(site.name, "AUROC", *COLLISION)
    rows = {
        title: [site.scores("collision", model)["model"] for model in models(site, "collision", name)]
        for name, title in ROWS.items()
    }
    unadapted = site.scores("collision", shipped("models") / "collision.onnx")
    for title, runs in (
        rows | {"the shipped model": [unadapted["model"]], "image-blind": [unadapted["image_blind"]]}
    ).items():
        cells = (
            spread([run["in_view"][key] for run in runs], scale, digits) for key, scale, digits in COLLISION.values()
        )
        row(title, spread([run["all"]["auroc"] for run in runs], 1, 3), *cells)
    in_view = unadapted["model"]["in_view"]["primitives"]
    print(f"\n{len(site.footage)} frames of footage; {len(site.test)} test frames, with {in_view:,} primitives in view")


def segmentation_table(site):
    rows = {
        title: [site.scores("segmentation", model) for model in models(site, "segmentation", name)]
        for name, title in ROWS.items()
    }
    classes = list(rows[ROWS["own"]][0]["classes"])
    header(site.name, *classes, "class average", "global")
    for title, runs in rows.items():
        by_class = (f"{100 * np.mean([run['classes'][name]['iou'] for run in runs]):.0f}" for name in classes)
        row(
            title,
            *by_class,
            *(spread([run[key] for run in runs], 100, 1) for key in ("class_average_iou", "global_iou")),
        )


def gazebo():
    for site in map(gazebo_site, WORLDS):
        collision_table(site)
        segmentation_table(site)


def flights():
    """Each seed's model flies courses of its own, the same in every row."""
    header("world", "trained on", "courses", "goal", "crash", "time-out", "mean, m/s")
    for site in map(gazebo_site, WORLDS):
        for name, title in ROWS.items():
            runs = []
            for seed, model in enumerate(models(site, "collision", name)):
                course = Course(World.load(site.name, given.course_m), seed * given.flights, site=GAZEBO_SITE)

                def fly(course=course, model=model):
                    return [
                        vars(verdict)
                        for verdict in fly_campaign(course, str(model), given.flights, Engine.GAZEBO).verdicts
                    ]

                runs += remembered(model.with_suffix(f".{given.flights}x{given.course_m:g}m.json"), fly)
            outcomes, speeds = (
                [run["outcome"] for run in runs],
                [run["mean_speed_mps"] for run in runs if run["outcome"] == "goal"],
            )
            row(
                site.name,
                title,
                len(runs),
                *map(outcomes.count, ("goal", "crash", "timeout")),
                f"{np.mean(speeds):.2f}" if speeds else "-",
            )


def signals():
    """Translators of both kinds, trained in full and cut short, each judged by a segmenter trained on its frames."""
    header("place", "translators", "true global IoU", *SIGNALS, "their sum")
    for site in (gazebo_site("warehouse"), camvid_site()):
        runs = [(preset, 1, seed) for preset in ("light", "swatches") for seed in range(given.seeds)]
        runs += [(preset, 0.05, 0) for preset in ("light", "swatches")]
        said, true = [], []
        for preset, share, seed in runs:
            translator = site.translator(preset, share * given.translator_minutes, seed)
            said.append([Translator(translator).card.scores["chosen"][name] for name in SIGNALS])
            true.append(
                site.scores("segmentation", site.model("segmentation", preset, given.cell_minutes, seed, translator))[
                    "global_iou"
                ]
            )
        ranks = (f"{spearmanr(values, true).statistic:+.2f}" for values in (*np.transpose(said), np.sum(said, 1)))
        row(site.name, len(runs), f"{100 * min(true):.0f} to {100 * max(true):.0f}", *ranks)


def paper():
    """The default translator against the paper's, which gets ten times as long. Both work at 64x48."""
    # Fewer frames, since the paper's generator converts only some 40 a second.
    site, minutes = replace(gazebo_site("warehouse"), name="paper", frames=2048), given.translator_minutes
    header("translator", "minutes", *COLLISION)
    for preset, spent in (("swatches", minutes), ("paper", 10 * minutes)):
        translator = site.translator(preset, spent, 0, size="collision")
        runs = [
            site.scores("collision", site.model("collision", preset, given.cell_minutes, seed, translator))
            for seed in range(given.seeds)
        ]
        row(
            preset,
            f"{spent:g}",
            *(spread([run["model"]["in_view"][key] for run in runs], *form) for key, *form in COLLISION.values()),
        )


TABLES = {
    "gazebo": gazebo,
    "flights": flights,
    "camvid": lambda: segmentation_table(camvid_site()),
    "office": lambda: collision_table(office_site()),
    "signals": signals,
    "paper": paper,
}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tables", nargs="+", choices=TABLES)
parser.add_argument("--cell-minutes", type=float, default=5)
parser.add_argument("--translator-minutes", type=float, default=20)
parser.add_argument("--seeds", type=int, default=2)
parser.add_argument("--flights", type=int, default=10, help="for each model")
parser.add_argument("--course-m", type=float, default=40)
given = parser.parse_args()
for table in given.tables:
    TABLES[table]()
