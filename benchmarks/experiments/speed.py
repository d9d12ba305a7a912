"""Success against the speed cap and the forest's density, on 200 m courses. It draws docs/speed.png.

Rows that are in out/speed are not flown again.
"""

import json
from pathlib import Path

import onnx
from matplotlib.figure import Figure
from scipy.stats import binomtest
from tables import FLIGHT_COLUMNS, flight_cells, header, remembered, row

from genesis_perception.collision.card import FAST
from synfly.flights.campaign import fly_campaign
from synfly.flights.flight import Flight
from synfly.jobs.parallel import run_jobs
from synfly_core.model_file import CARD_KEY
from synfly_core.resources import shipped
from synfly_sim import Style, World
from synfly_sim.course import Course

OUT, USUAL_M2, USUAL_CAP, CARD_CAP = Path("out/speed"), 25, 10, FAST.max_speed_mps
CAPS, AREAS_M2 = (5, 7.5, 10, 12, 14, 16, 20), (49, 25, 15, 10)
MODELS = {"oracle": None, "ours": shipped("models") / "fast_collision.onnx", "paper": Path("out/paper_fast.onnx")}


def unlimited(model):
    """The same network under a card that allows every cap here. No vehicle should fly it."""
    graph = onnx.load(model)
    entry = next(entry for entry in graph.metadata_props if entry.key == CARD_KEY)
    card = json.loads(entry.value)
    card["settings"]["max_speed_mps"] = max(CAPS)
    entry.value = json.dumps(card)
    onnx.save(graph, OUT / model.name)
    return OUT / model.name


def flown(name, course, runs, title):
    def fly():
        model = MODELS[name] and (unlimited(MODELS[name]) if course.speed_cap_mps > CARD_CAP else MODELS[name])
        return flight_cells(fly_campaign(course, str(model or name), runs).verdicts)

    return remembered(OUT / f"{name} {title}.json", fly)


def point(name, cap, area_m2):
    forest = World.load("forest", 200)
    trees = [thing.model_copy(update={"one_per_m2": (area_m2, area_m2)}) for thing in forest.objects]
    course = Course(forest.model_copy(update={"objects": trees}), speed_cap_mps=cap)
    runs = 100 if name == "ours" and cap >= USUAL_CAP and area_m2 == USUAL_M2 else 40
    return flown(name, course, runs, f"{cap} {area_m2}")


def left_the_forest(seed):
    """Nothing fences it in, so a flight could go round."""
    flight = Flight(Course(World.load("forest", 200), seed, speed_cap_mps=USUAL_CAP), "fast_collision")
    while not flight.simulator.referee.verdict:
        flight.step()
        if abs(flight.simulator.truth.position_m[1]) > flight.simulator.scene.corners_m[1, 1]:
            return True
    return False


def draw(success, speed, places, rows, name):
    """The bars are 95% Wilson intervals."""
    shares = [100 * goals / runs for runs, goals, *_ in rows]
    bounds = [binomtest(goals, runs).proportion_ci(method="wilson") for runs, goals, *_ in rows]
    errors = [
        (max(share - 100 * low, 0), max(100 * high - share, 0))
        for share, (low, high) in zip(shares, bounds, strict=True)
    ]
    speed.plot(places, [float(cells[4]) for cells in rows], marker="o")
    success.errorbar(places, shares, list(zip(*errors, strict=True)), marker="o", capsize=3, elinewidth=0.6, label=name)


def main():
    OUT.mkdir(parents=True, exist_ok=True)
    figure = Figure((9, 5.4), layout="constrained")
    by_cap, by_density = figure.subplots(2, 2, sharex="col", sharey="row").T
    for name in MODELS:
        draw(*by_cap, CAPS, [point(name, cap, USUAL_M2) for cap in CAPS], name)
        draw(*by_density, [100 / area for area in AREAS_M2], [point(name, USUAL_CAP, area) for area in AREAS_M2], name)
    for axes in by_cap:
        axes.axvspan(CARD_CAP, 20.5, color="0.93", label="past the models' cards")
    by_cap[0].set(ylabel="courses of 200 m finished, %", ylim=(0, 103))
    by_cap[0].legend(loc="lower left")
    by_cap[1].set(
        xlabel="speed cap, m/s (4 trees per 100 m²)", ylabel="their mean speed, m/s", xlim=(4.5, 20.5), ylim=(0, 14)
    )
    by_density[1].set(xlabel=f"trees per 100 m² ({USUAL_CAP} m/s cap)")
    figure.savefig("docs/speed.png", dpi=100)

    header("cap, m/s", "m² a tree", *(f"{name}: goal / crash / time-out, at m/s" for name in MODELS))
    for cap, area_m2 in dict.fromkeys([*((cap, USUAL_M2) for cap in CAPS), *((USUAL_CAP, area) for area in AREAS_M2)]):
        row(cap, area_m2, *("{1} / {2} / {3}, at {4}".format(*point(name, cap, area_m2)) for name in MODELS))
    header(f"ours at {USUAL_CAP} m/s in", *FLIGHT_COLUMNS)
    wide = World.load("forest", 200).model_copy(update={"size_m": (220, 90)})
    row("forest 90 m wide, 200 m", *flown("ours", Course(wide, speed_cap_mps=USUAL_CAP), 100, "wide"))
    for title, course in {
        "forest, unseen looks, 200 m": Course(World.load("forest", 200), 0, Style.UNSEEN, USUAL_CAP),
        "courtyard, 40 m": Course(World.load("courtyard"), speed_cap_mps=USUAL_CAP),
        "warehouse, 40 m": Course(World.load("warehouse"), speed_cap_mps=USUAL_CAP),
    }.items():
        row(title, *flown("ours", course, 40, title))
    left = sum(run_jobs("flying", left_the_forest, range(100), None))
    print(f"\n{left} of our 100 flights at {USUAL_CAP} m/s crossed a side of the forest.")


if __name__ == "__main__":
    main()
