"""Reads a node's parameters from `--params-file` and `-p`, the later winning. This module needs no ROS.

rcl does the same, but it keeps an earlier value of another type: under `speed_cap_mps: 3` in a file,
`-p speed_cap_mps:=1.5` would fly at 3. And it passes in silence over a section that matches no node.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from synfly_core import InputError
from synfly_core.yaml_file import parse_yaml, read_yaml
from synfly_ros.runtime.parameters import KNOWN, SCHEMAS

_SECTION, _EVERY_NODE = "ros__parameters", "/**"
# These mark a section as ours. Other programs' nodes share such names as `model`, `baud` and `image_size`.
_OUR_OWN = {name for name in KNOWN if name.endswith(("_m", "_mps", "_mps2", "_deg"))} | {"passive"}


class Section(NamedTuple):
    source: str
    pattern: str  # a node's full name, perhaps with wildcards
    values: dict[str, Any]

    def matches(self, node: str) -> bool:
        wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
        names = self.pattern.split("/")[1:]
        return bool(re.fullmatch("".join(wildcards.get(name, "/" + re.escape(name)) for name in names), node))


def given_parameters(arguments: Sequence[str], node: str) -> dict[str, Any]:
    """`node` is the full name, such as `/uav1/avoid`."""
    found = sources(arguments)
    for section in found:
        _check_in_force(section, found, node)
    return _merged(found, node)


def offline_parameters(path: Path, name: str) -> dict[str, Any]:
    """A node's parameters in a file, where no running node tells the namespace."""
    found = list(sections(path))
    places = {where for where, _, last in (one.pattern.rpartition("/") for one in found) if last in (name, "**", "*")}
    if len(namespaces := sorted(place for place in places if place and "*" not in place)) > 1:
        raise InputError(f"{path} has sections for {' and '.join(namespaces)}: give a file for one vehicle")
    starred = any(one.pattern.startswith("/*/") for one in found)
    namespace = namespaces[0] if namespaces else "/any" if starred else ""
    return given_parameters(["--params-file", str(path)], f"{namespace}/{name}")


def sources(arguments: Sequence[str]) -> list[Section]:
    found: list[Section] = []
    for flag, value in pairwise(arguments):
        if flag == "--params-file":
            found += sections(Path(value))
        elif flag in ("-p", "--param"):
            target, _, text = value.partition(":=")
            owner, _, name = target.rpartition(":")
            values = {name: parse_yaml(text.encode(), f"-p {name}")}
            found.append(Section(f"-p {target}", f"{_EVERY_NODE}/{owner}".rstrip("/"), values))
    return found


def sections(path: Path) -> Iterator[Section]:
    def under(pattern: str, content: Any) -> Iterator[Section]:
        if not isinstance(content, dict) or not isinstance(content.get(_SECTION, {}), dict):
            raise InputError(f"{path}: '{pattern[:60]}' is not a node with its values under {_SECTION}")
        for key, inner in content.items():
            if key == _SECTION:
                yield Section(str(path), pattern, inner)
            else:
                yield from under(f"{pattern}/{str(key).strip('/')}", inner)

    return under("", read_yaml(path))


def _merged(found: Sequence[Section], node: str) -> dict[str, Any]:
    return {name: value for section in found if section.matches(node) for name, value in section.values.items()}


def _check_in_force(section: Section, found: Sequence[Section], node: str) -> None:
    """Refuse a section that no node reads, and a value that is given only to a node that has no use for it."""
    namespace, _, own_name = node.rpartition("/")
    readers = [name for name in {*SCHEMAS, "doctor", own_name} if section.matches(f"{namespace}/{name}")]
    if not readers and _is_stray(section, found, node):
        raise InputError(
            f"{section.source}: the section '{section.pattern}' matches no node here, so its values would not be in "
            f"force. This node is {node}: name the section in full, or {_EVERY_NODE}"
        )
    if len(readers) != 1 or readers[0] not in SCHEMAS:
        return
    for name in sorted(section.values.keys() & KNOWN - SCHEMAS[readers[0]].model_fields.keys()):
        users = [user for user, schema in SCHEMAS.items() if name in schema.model_fields]
        in_force = [_merged(found, f"{namespace}/{user}").get(name) for user in users]
        if name in _OUR_OWN and section.values[name] not in in_force:
            raise InputError(
                f"{section.source}: {name} is given to {readers[0]}, and {users[0]} is the node that applies it: "
                f"put it under {_EVERY_NODE}"
            )


def _is_stray(section: Section, found: Sequence[Section], node: str) -> bool:
    """A file may also serve other programs, or the other vehicles of a fleet."""
    where, _, name = section.pattern.rpartition("/")
    if name in SCHEMAS and not where:  # the namespace was forgotten
        return True
    has_its_own = any(other.matches(node) and other.pattern != _EVERY_NODE for other in found)
    ours = name in SCHEMAS or section.values.keys() & _OUR_OWN
    return bool(ours) and not has_its_own
