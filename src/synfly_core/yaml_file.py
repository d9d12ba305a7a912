"""Reads the YAML files that users write, and checks them against a schema."""

from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from synfly_core.errors import InputError

MAX_BYTES = 256_000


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
        return parser.load(text)
    except (YAMLError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from error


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
