"""Reads a few numbers that a user typed as one argument."""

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
