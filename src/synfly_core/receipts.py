"""Proof of which files synfly wrote: a hidden receipt with their hashes, in a result's folder or beside its file."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

RECEIPT, SCRATCH = ".synfly-receipt", ".synfly-draft-"
_BLOCK_BYTES = 2**20


def receipt_for(file: Path) -> Path:
    return file.with_name(f".{file.name}{RECEIPT}")


def files_in(folder: Path) -> Iterator[Path]:
    """Every file and link at any depth, but for receipts and other writers' drafts."""
    for entry in sorted(folder.iterdir()):
        if entry.is_dir() and not entry.is_symlink():
            yield from () if entry.name.startswith(SCRATCH) else files_in(entry)
        elif not (entry.name.startswith(".") and entry.name.endswith(RECEIPT)):
            yield entry


def write_folder_receipt(folder: Path) -> None:
    hashes = {file.relative_to(folder).as_posix(): [_hash_of(file)] for file in files_in(folder)}
    (folder / RECEIPT).write_text(json.dumps(hashes), encoding="ascii")


def write_file_receipt(file: Path, draft: Path) -> None:
    """For a `draft` that is about to become `file`. It covers the one that is there too, should this be cut short."""
    hashes = [_hash_of(one) for one in (draft, file) if one.exists()]
    receipt_for(draft).write_text(json.dumps({file.name: hashes}), encoding="ascii")
    receipt_for(draft).replace(receipt_for(file))


def unproven(path: Path) -> Iterator[Path]:
    """The files at or under a path that are not as synfly wrote them."""
    files = list(files_in(path)) if path.is_dir() else [path]
    folders = {folder for file in files for folder in file.parents if folder.is_relative_to(path)}
    written: dict[Path, list[str]] = {}
    for receipt in (*(folder / RECEIPT for folder in folders), *map(receipt_for, files)):
        with suppress(OSError, ValueError, AttributeError, TypeError, RecursionError):  # then it proves nothing
            written |= {
                receipt.parent / name: list(hashes) for name, hashes in json.loads(receipt.read_bytes()).items()
            }
    for file in files:
        if file not in written or file.is_symlink() or not file.is_file() or _hash_of(file) not in written[file]:
            yield file


def _hash_of(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()
