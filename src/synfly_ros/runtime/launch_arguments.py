"""A launch file's arguments, and how they rank against a parameter file. This module needs no ROS."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from synfly_core import InputError
from synfly_ros.runtime.parameter_sources import sections
from synfly_ros.runtime.parameters import FIELDS

# A file with both of these was copied and not chosen, and must not arm a launch that would start passive and slow.
_UNTOUCHED = {name: FIELDS[name].default for name in ("passive", "speed_cap_mps")}

Arguments = Mapping[str, str]  # one that was not given is empty


class Parameter(NamedTuple):
    name: str
    description: str
    default: str | None = ""  # None makes it required

    @property
    def help(self) -> str:
        note = " Required." if self.default is None else self.default and f" Unless it is set, {self.default}."
        return self.description + note


def layers(given: Arguments, parameters: Sequence[Parameter]) -> list[dict[str, str] | str]:
    """The launch file's defaults, the path of the user's file, and the user's arguments. The later wins."""
    _check(given, parameters)
    defaults = {one.name: one.default for one in parameters if one.default and one.name in FIELDS}
    arguments = {name: text for name, text in given.items() if name in FIELDS and text}
    found: list[dict[str, str] | str] = [defaults, given["params_file"], arguments]
    return [layer for layer in found if layer]


def _check(given: Arguments, parameters: Sequence[Parameter]) -> None:
    path = Path(given["params_file"])
    if given["params_file"] and not path.is_file():  # launch_ros would only warn, and fly on the defaults
        raise InputError(f"params_file: no such file: {path}")
    found = sections(path) if given["params_file"] else ()
    written = {name: value for section in found for name, value in section.values.items()}
    left_out = [one for one in parameters if not given.get(one.name)]
    for one in left_out:
        if one.default is None and one.name not in written:
            raise InputError(f"{one.name} is required")
    guarded = [one.name for one in left_out if one.name in _UNTOUCHED and one.default]
    if guarded and all(written.get(name) == value for name, value in _UNTOUCHED.items()):
        raise InputError(
            f"{path} has passive: false and speed_cap_mps: 3.5, as an unedited copy might. "
            f"Take those lines out, or pass {' and '.join(guarded)} as arguments if you mean them"
        )
