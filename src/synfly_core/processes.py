"""Child processes that never outlive their parent. Linux only, as ROS and Gazebo are here."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

_PR_SET_PDEATHSIG = 1
_PATIENCE_S = 3.0

Process = subprocess.Popen[bytes]


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator[Process]:
    """Run a command beside this process. It is stopped at the end of the block, or if this process is killed."""
    prctl = ctypes.CDLL(None).prctl
    options.setdefault("stdout", sys.__stderr__)
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        **options,
    )
    try:
        yield process
    finally:
        process.terminate()
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PATIENCE_S)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def python(*arguments: str) -> list[str]:
    """The command that runs a module with this interpreter."""
    return [sys.executable, "-m", *arguments]
