"""Finds the models, worlds and parameters that ship with synfly."""

from os import PathLike
from pathlib import Path

from synfly_core.errors import InputError


def shipped(folder: str) -> Path:
    """The shipped folder of that name: under the install prefix for pip and colcon, else in the checkout."""
    for parent in Path(__file__).resolve().parents:
        for root in (parent / "share" / "synfly", parent):
            if (root / "package.xml").is_file():
                return root / folder
    raise InputError(f"synfly's {folder} folder is missing: install the package again")


def find_file(name_or_path: str | PathLike[str] | None, folder: str, suffix: str, default: str = "") -> Path:
    """A user's file, or else the shipped one of that name. None is the shipped `default`."""
    if name_or_path is None:
        return shipped(folder) / f"{default}{suffix}"
    if (path := Path(name_or_path).expanduser()).is_file():
        return path
    choices = {file.stem: file for file in sorted(shipped(folder).glob(f"*{suffix}"))}
    if str(name_or_path) not in choices:
        raise InputError(f"{name_or_path}: no such file, and not one of the shipped {folder} ({', '.join(choices)})")
    return choices[str(name_or_path)]
