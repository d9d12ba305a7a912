"""What the experiments share: the models compared, kept results, and rows of Markdown."""

import json

from synfly.flights.campaign import fly_campaign, summary

# The comparisons with the paper are between models that answer from one frame.
OURS, PAPER, QUICK = "collision", "out/paper.onnx", "out/quick.onnx"
FLIGHT_COLUMNS = ("courses", "goal", "crash", "stopped short", "mean, m/s", "top, m/s", "flown, km")
SCORE_COLUMNS = ("AUROC", "log loss", "in-view AUROC", "in-view log loss", "false-safe", "pass rate")


def remembered(path, make):
    if not path.exists():
        path.write_text(json.dumps(make()))
    return json.loads(path.read_text())


def header(*titles):
    print("\n| " + " | ".join(titles) + " |\n|" + "---|" * len(titles), flush=True)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def flight_cells(verdicts):
    total = summary(verdicts)
    mean = "-" if total["mean_speed_mps"] is None else f"{total['mean_speed_mps']:.2f}"
    counts = len(verdicts), total["goals"], total["crashes"], total["stuck"] + total["timeouts"]
    return *counts, mean, f"{total['max_speed_mps']:.2f}", f"{total['distance_m'] / 1000:.1f}"


def outcomes_cell(course, runs):
    """Goals, crashes, stuck and time-outs of the model `range`."""
    return "{goals} / {crashes} / {stuck} / {timeouts}".format(**summary(fly_campaign(course, "range", runs).verdicts))


def score_cells(scores):
    """What the view blocks never passes, so the two rates are the same for all primitives and for those in view."""
    figures = [(scores[part][name], ".3f") for part in ("all", "in_view") for name in ("auroc", "log_loss")]
    figures += [(scores["in_view"]["false_safe_rate"], ".2%"), (scores["in_view"]["pass_rate"], ".1%")]
    return ["-" if value is None else format(value, form) for value, form in figures]


def spread(values, scale, digits):
    """The mean, and half the range."""
    values = [scale * value for value in values if value is not None]
    if not values:
        return "-"
    mean = f"{sum(values) / len(values):.{digits}f}"
    return f"{mean} ±{(max(values) - min(values)) / 2:.{digits}f}" if len(values) > 1 else mean
