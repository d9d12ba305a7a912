"""A ROS graph that stays on this computer, and whose processes end with it. This module needs no ROS."""

import ctypes
import json
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_PR_SET_PDEATHSIG = 1


def isolate() -> None:
    """Keep this process and its children to loopback and a domain of their own, away from any real vehicle."""
    for name in (
        "ROS_STATIC_PEERS",
        "ROS_DISCOVERY_SERVER",
        "FASTRTPS_DEFAULT_PROFILES_FILE",
        "FASTDDS_DEFAULT_PROFILES_FILE",
        "CYCLONEDDS_URI",
    ):
        os.environ.pop(name, None)
    if os.environ.get("ROS_DISTRO") == "humble":  # it predates the discovery range
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    domains = [domain for domain in map(str, range(50, 102)) if domain != os.environ.get("ROS_DOMAIN_ID")]
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=secrets.choice(domains))


def private_arguments() -> list[str]:
    """ROS arguments for a namespace of its own, with clock and diagnostics, should two runs draw one domain."""
    namespace = f"/synfly_{secrets.token_hex(4)}"
    moves = [f"__ns:={namespace}", *(f"/{topic}:={namespace}/{topic}" for topic in ("clock", "diagnostics"))]
    return ["--ros-args", *(word for move in moves for word in ("-r", move))]


def parameter_arguments(parameters: Mapping[str, object]) -> list[str]:
    return [
        word
        for name, value in parameters.items()
        for word in ("-p", f"{name}:={json.dumps(value, ensure_ascii=False)}")
    ]


@contextmanager
def child(*arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
    """Run a Python module beside this process. It is stopped at the end of the block, or if this process is killed."""
    prctl = ctypes.CDLL(None).prctl
    process = subprocess.Popen(
        [sys.executable, "-m", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=sys.__stderr__,
        start_new_session=True,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
    )
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(timeout=3)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
