"""The one way to write results: whole or not at all, and over nothing unless asked."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from synfly_core.errors import InputError

_SCRATCH, _DRAFT, _EARLIER, _LOCK = ".synfly-draft-", "new", "earlier", "lock"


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
    with _scratch_in(path if in_place else path.parent) as scratch:
        draft = scratch / _DRAFT
        if contents:
            draft.mkdir()
        yield draft
        check_output(path, overwrite, contents)
        if in_place:
            (scratch / _EARLIER).mkdir()
            # The first of `contents` makes a folder a result, so it is the first to go and the last to come.
            for entry in sorted(_entries(path), key=lambda entry: not entry.match(contents[0])):
                entry.rename(scratch / _EARLIER / entry.name)
            for entry in sorted(_entries(draft), key=lambda entry: entry.match(contents[0])):
                entry.rename(path / entry.name)
            (scratch / _EARLIER).rename(draft)
        else:
            os.replace(draft, path)


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """A locked folder. Those whose writers were killed go first, or they would fill the disk unseen."""
    for old in folder.glob(f"{_SCRATCH}*"):
        with suppress(OSError), (old / _LOCK).open("r+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(old)
    scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=folder))
    try:
        with (unlocked := scratch / "unlocked").open("w") as lock:
            with suppress(OSError):  # where files cannot be locked, nobody can clear them either
                fcntl.flock(lock, fcntl.LOCK_EX)
            unlocked.rename(scratch / _LOCK)  # it appears locked
            yield scratch
    finally:
        _remove(scratch)


def _remove(scratch: Path) -> None:
    if (scratch / _EARLIER).exists():  # a replacement was cut short, and both results are still needed
        return
    shutil.rmtree(scratch / _DRAFT, ignore_errors=True)
    # A dying worker may still be adding to the draft. Then the lock stays, and the next writer finishes this.
    if not (scratch / _DRAFT).is_dir():
        shutil.rmtree(scratch, ignore_errors=True)


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith(_SCRATCH))
