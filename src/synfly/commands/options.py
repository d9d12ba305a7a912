"""What the commands share: options, and the way a result is printed."""

import json
import math
import os
import re
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from synfly_core import InputError
from synfly_core.output import protected

_MAX_PIXELS = 1920 * 1080
_OUTS = ("out", "record")

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on stdout.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result at --out.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Minutes = Annotated[
    float, typer.Option(callback=lambda value: positive(value), help="Time to train for. Export comes after.")
]
Threshold = Annotated[
    float | None,
    typer.Option(
        max=0.999, callback=lambda value: positive(value), help="A detection's least score.", show_default="the model's"
    ),
]
Site = Annotated[
    int | None, typer.Option(min=0, help="Keeps Gazebo's materials the same for every seed, as in one real place.")
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use a Ray cluster, which must share these folders.")]
Processes = Annotated[int | None, typer.Option(min=1, max=1024, help="Processes to use.", show_default="every core")]


def keeping_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Whatever file or folder a command's arguments name, other than its results, is never replaced by them."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = [
            value if isinstance(value, list) else [value] for name, value in arguments.items() if name not in _OUTS
        ]
        # Text is a name such as `forest` unless a file has it.
        named = [
            one for one in chain(*given) if isinstance(one, Path) or (isinstance(one, str) and os.path.isfile(one))
        ]
        with protected(map(Path, named)):
            command(**arguments)

    return run


def positive(value: float | None) -> float | None:
    """An option's callback. Click's own ranges let NaN through."""
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter(f"{value:g} is not a number above 0")
    return value


def parse_resolution(text: str, most_pixels: int = _MAX_PIXELS) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,5})\s*[xX]\s*(\d{1,5})", text.strip())
    if not match:
        raise InputError(f"--resolution takes WIDTHxHEIGHT, such as 320x240, not '{text}'")
    width, height = int(match[1]), int(match[2])
    if width * height > most_pixels:
        raise InputError(f"--resolution {text} is past the limit of {most_pixels:,} pixels")
    return width, height


def show(result: dict[str, Any], as_json: bool, text: str) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else text)


def require_ros() -> None:
    """Ask before a node's messages are imported, or its process started, so that the error names ROS itself."""
    import_module("synfly_ros.runtime.node")
