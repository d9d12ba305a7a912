"""Whether a model's own scores let it command a vehicle."""

from typing import Any

from motion_primitives.grid import PASS_PROBABILITY


def unfit_to_fly(scores: dict[str, Any]) -> str:
    """Why not, from the scores on its card; or nothing."""
    rate = scores.get("held_out", {}).get("model", {}).get("in_view", {}).get("false_safe_rate") or 0.0
    if rate <= PASS_PROBABILITY:
        return ""
    return f"even on held-out frames, {rate:.1%} of what this model passes is blocked: train it for longer"
