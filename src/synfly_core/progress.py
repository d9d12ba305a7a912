"""Progress on stderr: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_LOG_PERIOD_S = 30.0


@contextmanager
def progress(title: str) -> Iterator[Callable[[float, str], None]]:
    """Yield a function that takes the share done and a few words."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, logged_s = bar.add_task(title, total=1.0), time.monotonic()

        def update(share: float, detail: str) -> None:
            nonlocal logged_s
            bar.update(task, completed=share, description=f"{title}: {detail}")
            if not console.is_terminal and time.monotonic() - logged_s > _LOG_PERIOD_S:
                logged_s = time.monotonic()
                print(f"{title}: {share:.0%}, {detail}", file=sys.stderr, flush=True)

        yield update
