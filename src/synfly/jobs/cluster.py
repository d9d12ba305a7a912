"""Runs jobs on a Ray cluster. Its machines need the same synfly, and the same folders at the same paths."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import cv2

from synfly_core import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

_RETRIES = 5  # of a job whose worker or machine was lost
_QUEUED_A_CORE = 4


def on_cluster(address: str, work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Yield the results in order."""
    ray = _connected(address)
    try:
        # Sent once, and not with each job.
        task, shared, waiting = ray.remote(max_retries=_RETRIES)(_run), ray.put(work), deque[Any]()
        for job in jobs:
            waiting.append(task.remote(os.getcwd(), shared, job))
            if len(waiting) > _QUEUED_A_CORE * max(ray.cluster_resources().get("CPU", 1), 1):
                yield ray.get(waiting.popleft())
        while waiting:
            yield ray.get(waiting.popleft())
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, FileNotFoundError):
            raise InputError(
                f"a machine of the cluster lacks {error.cause.filename}: all must share that folder"
            ) from error
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise InputError(f"the Ray cluster at {address} failed: {str(error).splitlines()[0]}") from error
    finally:
        ray.shutdown()


def _connected(address: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    host, _, port = address.removeprefix("ray://").rpartition(":")
    try:
        if address != "auto":  # Ray itself would go on trying for many minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(
            f"no Ray cluster answers at '{address}', which should be HOST:PORT or auto ({error})"
        ) from error
    return ray


def _run(folder: str, work: Callable[[Job], Result], job: Job) -> Result:
    os.chdir(folder)
    cv2.setNumThreads(1)
    return work(job)
