"""A ROS graph that stays on this computer. This module needs no ROS."""

import json
import os
import secrets
import shutil
import socket
from collections.abc import Mapping, MutableMapping

from synfly_core.resources import shipped

_PROFILE_NAMES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # before and since Fast DDS 3
_LEAST_SHM_BYTES = 128 * 2**20  # each process takes 8 MB, and a container has only 64 by default


def transport_profile(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to an environment so that Fast DDS has room for whole frames. A user's own profile stays."""
    if any(environment.get(name) for name in _PROFILE_NAMES) or shutil.disk_usage("/dev/shm").free < _LEAST_SHM_BYTES:
        return {}
    name = _PROFILE_NAMES[0 if environment.get("ROS_DISTRO") in ("humble", "iron", "jazzy") else 1]
    return {name: str(shipped("config") / "fastdds.xml")}


def without_shared_memory(environment: MutableMapping[str, str]) -> None:
    """A process that dies in Fast DDS's shared memory can leave a lock held. A user's own settings stay."""
    for name in _PROFILE_NAMES:
        if environment.get(name) == str(shipped("config") / "fastdds.xml"):
            del environment[name]
    environment.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")


def loopback() -> dict[str, str]:
    """The environment that keeps ROS to this computer. Humble predates the discovery range."""
    humble = os.environ.get("ROS_DISTRO") == "humble"
    return {"ROS_LOCALHOST_ONLY": "1"} if humble else {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def isolate() -> None:
    """Keep this process and its children to loopback and a domain of their own, away from any real vehicle."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI", *_PROFILE_NAMES):
        os.environ.pop(name, None)
    domains = [domain for domain in map(str, range(50, 102)) if domain != os.environ.get("ROS_DOMAIN_ID")]
    os.environ.update(loopback() | transport_profile(os.environ), ROS_DOMAIN_ID=secrets.choice(domains))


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


def free_port() -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
