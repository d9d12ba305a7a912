"""Reads a node's parameters from `--params-file` and `-p`, the later winning. This module needs no ROS.

rcl does the same, but it keeps an earlier value of another type: under `speed_cap_mps: 3` in a file,
`-p speed_cap_mps:=1.5` would fly at 3.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from synfly_core import InputError
from synfly_core.yaml_file import parse_yaml, read_yaml

_SECTION = "ros__parameters"


def given_parameters(arguments: Sequence[str], node: str) -> dict[str, Any]:
    """`node` is the full name, such as `/uav1/avoid`."""
    given: dict[str, Any] = {}
    for flag, value in pairwise(arguments):
        if flag == "--params-file":
            for pattern, section in sections(Path(value)):
                given |= section if _matches(pattern, node) else {}
        elif flag in ("-p", "--param"):
            target, _, text = value.partition(":=")
            owner, _, name = target.rpartition(":")
            if owner in ("", node.rpartition("/")[2]):
                given[name] = parse_yaml(text.encode(), f"-p {name}")
    return given


def sections(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each node name or pattern of a parameter file, with its parameters."""

    def under(pattern: str, content: Any) -> Iterator[tuple[str, dict[str, Any]]]:
        if not isinstance(content, dict) or not isinstance(content.get(_SECTION, {}), dict):
            raise InputError(f"{path}: '{pattern[:60]}' is not a node with its values under {_SECTION}")
        for key, inner in content.items():
            yield from [(pattern, inner)] if key == _SECTION else under(f"{pattern}/{str(key).strip('/')}", inner)

    return under("", read_yaml(path))


def _matches(pattern: str, node: str) -> bool:
    wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
    return bool(
        re.fullmatch("".join(wildcards.get(name, "/" + re.escape(name)) for name in pattern.split("/")[1:]), node)
    )
