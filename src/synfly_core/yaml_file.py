"""Reads the YAML files that users write, and checks them against a schema."""

import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import SafeConstructor

from synfly_core.errors import InputError

MAX_BYTES, MAX_DEPTH = 256_000, 32
_MAX_VALUES = 200_000  # with every alias written out


class Settings(BaseModel):
    """A schema in which a mistyped key, NaN or infinity is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Schema = TypeVar("Schema", bound=BaseModel)


class _Constructor(SafeConstructor):
    """Also reads OpenCV's matrices as mappings, and the tuples that launch_ros writes as lists."""


_Constructor.add_constructor("tag:yaml.org,2002:opencv-matrix", SafeConstructor.construct_yaml_map)
_Constructor.add_constructor("tag:yaml.org,2002:python/tuple", SafeConstructor.construct_yaml_seq)


def parse_yaml(text: bytes, source: object) -> Any:
    """YAML 1.2 reads `1e-3` as a number and refuses a repeated key."""
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = _Constructor
    try:
        _check_size(YAML(typ="safe", pure=True).parse(text))
        return parser.load(text)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except Exception as error:  # ruamel lets many kinds through from its constructors
        raise InputError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from error


def _check_size(stream: Iterable[events.Event]) -> None:
    """A few lines of aliases can stand for billions of values, so they are counted before anything is built."""
    values, sizes, opened = 0.0, dict[str, float](), list[tuple[str, float]]()
    for event in stream:
        if isinstance(event, events.AliasEvent):
            values += sizes.get(event.anchor, 1)
        elif isinstance(event, events.ScalarEvent):
            values += 1
        elif isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values))
            values, sizes[event.anchor] = values + 1, math.inf  # until it ends, an alias to it would hold itself
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        if len(opened) > MAX_DEPTH:
            raise InputError(f"YAML may be nested at most {MAX_DEPTH} deep")
        if values > _MAX_VALUES:
            raise InputError(f"its aliases stand for more than {_MAX_VALUES:,} values")


def read_yaml(path: str | PathLike[str]) -> dict[str, Any]:
    """Return the mapping in a file."""
    try:
        with Path(path).open("rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(text) > MAX_BYTES:
        raise InputError(f"{path}: a YAML file may hold at most {MAX_BYTES // 1000} kB")
    content = parse_yaml(text.replace(b"%YAML:", b"#YAML:", 1), path)  # OpenCV's version line is not YAML
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of 'key: value'")
    return content


def validated(schema: type[Schema], content: Any, source: object) -> Schema:
    """Build `schema` from `content`, or name the first wrong key."""
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        # A mistyped key also makes the right one go missing; the typo is the cause.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        key = ".".join(map(str, first["loc"]))
        raise InputError(": ".join(filter(None, (str(source), key, cause)))) from error
