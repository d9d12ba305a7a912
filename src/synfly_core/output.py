"""The one way to write results: whole or not at all, and over nothing but an earlier result, when asked."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from synfly_core.errors import InputError
from synfly_core.receipts import (
    RECEIPT,
    SCRATCH,
    files_in,
    receipt_for,
    unproven,
    write_file_receipt,
    write_folder_receipt,
)

_DRAFT, _EARLIER, _LOCK = "new", "earlier", "lock"
_SEARCHED_FOR = (".jpg", ".png")  # a folder that is read is searched for pictures at any depth

_inputs: ContextVar[Sequence[Path]] = ContextVar("inputs", default=())


@contextmanager
def protected(inputs: Iterable[Path]) -> Iterator[None]:
    """Within this, no result replaces these files and folders."""
    token = _inputs.set([path.resolve() for path in inputs])
    try:
        yield
    finally:
        _inputs.reset(token)


def check_output(path: Path, overwrite: bool, contents: Sequence[str] = ()) -> None:
    """Refuse a taken path before any work is spent.

    For a folder, `contents` has the patterns of the files that such a result holds, so that a result replaces only
    one of its own kind.
    """
    if not path.exists():
        return
    if path.is_dir() != bool(contents):
        raise InputError(f"{path} is a {'folder' if path.is_dir() else 'file'}: choose another --out")
    if contents and not any(files_in(path)):
        return
    for entry in _entries(path) if contents else ():
        if not any(map(entry.match, (*contents, RECEIPT))):
            raise InputError(f"{path} holds {entry.name}, which is no part of such a result: choose another --out")
    check_removable(path)
    if not overwrite:
        raise InputError(f"{path} exists: pass --overwrite to replace it")


def check_removable(path: Path) -> None:
    """Refuse a path that holds an input, or anything that synfly cannot prove that it wrote."""
    place = path.resolve()
    has_pictures = place.is_dir() and any(file.suffix in _SEARCHED_FOR for file in files_in(place))
    for source in _inputs.get():
        if source.is_relative_to(place) or (has_pictures and place.is_relative_to(source)):
            raise InputError(f"replacing {path} would remove what this command reads in {source}: choose another --out")
    for file in unproven(place):
        raise InputError(f"{file} is not as synfly wrote it, so it is left alone: move it, or choose another --out")


def remove_output(path: Path) -> None:
    """Remove a result that is no longer needed. If anything else has been put in it, all of it stays."""
    if not path.exists() or any(unproven(path.resolve())):
        return
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
        receipt_for(path).unlink(missing_ok=True)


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
        if contents:
            write_folder_receipt(draft)
        else:
            write_file_receipt(path, draft)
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
    for old in folder.glob(f"{SCRATCH}*"):
        with suppress(OSError), (old / _LOCK).open("r+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(old)
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH, dir=folder))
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
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith(SCRATCH))
