"""Each task's scores as a table for the terminal."""

from typing import Any

Rows = dict[str, dict[str, Any]]
_COLUMNS = {
    "auroc": ("AUROC", ".4f"),
    "log_loss": ("log loss", ".4f"),
    "false_safe_rate": ("false-safe", ".2%"),
    "pass_rate": ("pass rate", ".1%"),
    "within_25_percent": ("within 25%", ".1%"),
    "inside_interval": ("in interval", ".1%"),
    "nearer_than_interval": ("nearer", ".1%"),
    "iou": ("IoU", ".1%"),
    "false_negative_rate": ("FN rate", ".2%"),
    "false_positive_rate": ("FP rate", ".2%"),
    "ap": ("AP", ".3f"),
    "ap50": ("AP50", ".3f"),
    "precision": ("precision", ".3f"),
    "recall": ("recall", ".3f"),
    "f1": ("F1", ".3f"),
    "false_alarms_per_image": ("false/image", ".3f"),
    "geometry": ("geometry", ".2f"),
    "realism": ("realism", ".2f"),
    "agreement": ("agreement", ".2f"),
}


def scores_table(task: str, scores: dict[str, Any]) -> str:
    if task in ("collision", "range"):
        rows = {
            f"{part:9}{who}".replace("_", "-"): scores[who][part]
            for part in ("all", "in_view")
            for who in ("model", "image_blind")
        }
        return _table(rows) + (f"\n{_table({'range': scores['range']})}" if "range" in scores else "")
    if task == "segmentation":
        return _table(
            scores["classes"]
            | {"class average": {"iou": scores["class_average_iou"]}, "global": {"iou": scores["global_iou"]}}
        )
    if task == "translation":
        return _table(
            {f"at {row['share']:.0%}{', chosen' * (row == scores['chosen'])}": row for row in scores["reviews"]}
        )
    by_class = scores["classes"] if len(scores["classes"]) > 1 else {}
    rules = {"IoU of 0.5": scores["iou_50"], "centre in box": scores["centre_in_box"]}
    return f"{_table(by_class | {'all': scores})}\nAt a threshold of {scores['threshold']:g}:\n{_table(rules)}"


def _table(rows: Rows) -> str:
    columns = {key: column for key, column in _COLUMNS.items() if key in next(iter(rows.values()))}
    width = max(map(len, rows)) + 2
    lines = [" " * width + "".join(f"{title:>12}" for title, _ in columns.values())]
    for name, row in rows.items():
        cells = (
            "-" if row[key] is None else format(row[key], form) for key, (_, form) in columns.items() if key in row
        )
        lines.append(f"{name:{width}}" + "".join(f"{cell:>12}" for cell in cells))
    return "\n".join(lines)
