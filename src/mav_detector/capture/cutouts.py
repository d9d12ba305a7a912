"""A folder of cut-outs: RGBA pictures, and an index with the class, the source and the pose of each."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from synfly_core import InputError
from synfly_core.json_file import read_json
from synfly_core.yaml_file import Settings, validated
from synfly_io.pictures import pictures_in

INDEX, SHEET, COVERAGE = "cutouts.json", "contact_sheet.jpg", "coverage.jpg"
CONTENTS = (INDEX, SHEET, COVERAGE, "cutout-*.png")
DISTRACTOR = "distractor"  # cut-outs of this name are pasted, and never labelled
FORMAT_VERSION = 1


class Cutout(Settings):
    file: str
    name: str = Field(default="drone", min_length=1)
    source: str = ""
    corner_px: tuple[int, int] = (0, 0)
    azimuth_deg: float | None = None  # of the camera: 0 is before the drone's nose, and 90 at its left
    elevation_deg: float | None = None  # above the rotors' plane
    distance_m: float | None = None
    doubt: str = ""


class _Index(Settings):
    format_version: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    cutouts: list[Cutout]


def file_name(number: int) -> str:
    return f"cutout-{number:06d}.png"


def write_index(folder: Path, cutouts: Sequence[Cutout]) -> None:
    (folder / INDEX).write_text(_Index(cutouts=list(cutouts)).model_dump_json(indent=1), encoding="utf-8")


def read_cutouts(folder: Path) -> list[Cutout]:
    """Those of every index under `folder` that are still there, with whole paths. Without an index, any PNG files."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    indexes = [
        path
        for path in sorted(folder.rglob(INDEX))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    found = [] if indexes else [Cutout(file=str(path)) for path in pictures_in(folder) if path.suffix.lower() == ".png"]
    for path in indexes:
        listed = validated(_Index, read_json(path), path).cutouts
        found += [
            item.model_copy(update={"file": str(file)})
            for item in listed
            if (file := path.parent / item.file).is_file()
        ]
    if not found:
        raise InputError(f"{folder} holds no cut-outs: make some with `synfly key`")
    return found
