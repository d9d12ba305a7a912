"""Spreads independent jobs over the cores, or over a Ray cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import cv2
import joblib

from synfly_core.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")
Workers = int | str | None  # a number of processes, a Ray cluster's address, or None for every core


def run_jobs(title: str, work: Callable[[Job], Result], jobs: Sequence[Job], workers: Workers) -> Iterator[Result]:
    """Yield the results in order, with progress on stderr. A job may be run twice, so it must give the same again."""
    if isinstance(workers, str):
        from synfly.jobs.cluster import on_cluster

        results = on_cluster(workers, work, jobs)
    else:
        pool = joblib.Parallel(min(workers or joblib.cpu_count(), len(jobs)), return_as="generator")
        results = pool(joblib.delayed(_on_one_core)(os.getpid(), work, job) for job in jobs)
    with progress(title) as update:
        for done, result in enumerate(results, 1):
            update(done / len(jobs), f"{done} of {len(jobs)}")
            yield result


def _on_one_core(parent: int, work: Callable[[Job], Result], job: Job) -> Result:
    cv2.setNumThreads(1)
    if os.getpid() != parent:
        _follow(parent)
    return work(job)


@cache
def _follow(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does, however it does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
