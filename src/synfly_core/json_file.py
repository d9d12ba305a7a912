"""Reads the JSON files that users bring."""

import json
from pathlib import Path
from typing import Any

from synfly_core.errors import InputError

MAX_BYTES = 1_000_000_000


def read_json(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a JSON file may hold at most {MAX_BYTES // 10**9} GB")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
