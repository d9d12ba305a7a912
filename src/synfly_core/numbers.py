"""Numbers as users type them, and as scores give them."""

import math
from contextlib import suppress

from synfly_core.errors import InputError


def numbers(name: str, text: str, form: str) -> tuple[float, ...]:
    """`form` is as in `X,Y,Z`."""
    with suppress(ValueError):
        found = tuple(float(part) for part in text.strip("[]() ").split(","))
        if len(found) == len(form.split(",")) and all(map(math.isfinite, found)):
            return found
    raise InputError(f"{name} takes {form}" + (f", not '{text}'" if text else ""))


def share(part: float, whole: float) -> float | None:
    """None where there is no whole: JSON has no NaN."""
    return float(part / whole) if whole else None
