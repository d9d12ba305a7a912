"""The one way to write results: whole or not at all, and over nothing unless asked."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from synfly_core.errors import InputError

_SCRATCH = ".synfly-draft-"


def check_output(path: Path, overwrite: bool, contents: Sequence[str] = ()) -> None:
    """Refuse a taken path before any work is spent.

    For a folder, `contents` has the patterns of the files that such a result holds, so that
    `--overwrite` replaces an earlier result and never anything else.
    """
    if not path.exists():
        return
    if path.is_dir() != bool(contents):
        raise InputError(f"{path} is a {'folder' if path.is_dir() else 'file'}: choose another --out")
    if contents:
        entries = _entries(path)
        for entry in entries:
            if not any(map(entry.match, contents)):
                raise InputError(f"{path} holds {entry.name}, which synfly did not write: choose another --out")
        if not entries:
            return
    if not overwrite:
        raise InputError(f"{path} exists: pass --overwrite to replace it")


@contextmanager
def whole_output(path: Path, overwrite: bool, contents: Sequence[str] = ()) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` if the block ends well. It is a folder if it has `contents`."""
    check_output(path, overwrite, contents)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A folder that is there stays the same folder: it may be a mount, or the one that the user's shell is in.
    in_place = path.is_dir()
    scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=path if in_place else path.parent))
    try:
        draft = scratch / "new"
        if contents:
            draft.mkdir()
        yield draft
        check_output(path, overwrite, contents)
        if in_place:
            # The first of `contents` makes a folder a result, so it is the first to go and the last to come.
            for entry in sorted(_entries(path), key=lambda entry: not entry.match(contents[0])):
                entry.rename(scratch / entry.name)
            for entry in sorted(_entries(draft), key=lambda entry: entry.match(contents[0])):
                entry.rename(path / entry.name)
        else:
            os.replace(draft, path)
    finally:
        shutil.rmtree(scratch)


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith(_SCRATCH))
