"""Finds Gazebo, runs it on loopback, and talks to it through the relay."""

import json
import os
import re
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Any

from synfly_core import InputError
from synfly_core.processes import Process, child
from synfly_core.resources import shipped

_NO_BINDINGS = "Gazebo's Python bindings (gz-transport, gz-msgs) failed"
_PATIENCE_S = 60.0  # the first frame compiles shaders, which is slow without a GPU
Record = dict[str, Any]


def find_gazebo() -> Path:
    """The checkout's own from `make gazebo`, or else the system's."""
    found = shutil.which("gz", path=os.pathsep.join([str(shipped(".gazebo") / "bin"), os.environ.get("PATH", "")]))
    if not found:
        raise InputError(
            "Gazebo is not installed: run `make gazebo` in synfly's checkout, or put Gazebo's `gz` on the PATH"
        )
    return Path(found)


class Session:
    """Records come in the order that Gazebo sent them."""

    def __init__(
        self, stack: ExitStack, topics: Mapping[str, str], environment: dict[str, str], log: IO[bytes]
    ) -> None:
        self._log, self.processes = log, list[Process]()

        def relay(topics: Mapping[str, str]) -> Connection:
            ours, theirs = Pipe()
            python = shutil.which("python3", path=find_gazebo().parent) or sys.executable
            command = [python, str(Path(__file__).with_name("relay.py")), str(theirs.fileno()), json.dumps(topics)]
            with theirs:
                options = {"env": environment, "stdout": log, "stderr": log, "pass_fds": [theirs.fileno()]}
                self.processes.append(stack.enter_context(child(command, **options)))
            return stack.enter_context(ours)

        # The bindings hold Python's lock through a request, so its answer would wait behind a subscription.
        self._line, self._orders = relay(topics), relay({})

    def receive(self) -> Record:
        return self._next(self._line)

    def _next(self, line: Connection) -> Record:
        deadline_s = time.monotonic() + _PATIENCE_S
        try:
            while not line.poll(0.2):
                if any(process.poll() is not None for process in self.processes) or time.monotonic() > deadline_s:
                    raise self.failure("Gazebo ended, or fell silent")
            header, _, content = line.recv_bytes().partition(b"\n")
        except (EOFError, ConnectionError) as error:
            raise self.failure(_NO_BINDINGS) from error
        return {**json.loads(header), "content": content}

    def waiting(self) -> Iterator[Record]:
        while self._line.poll():
            yield self.receive()

    def until(self, wanted: Callable[[Record], bool], what: str) -> Record:
        deadline_s = time.monotonic() + _PATIENCE_S
        while not wanted(record := self.receive()):
            if time.monotonic() > deadline_s:
                raise self.failure(f"Gazebo gave no {what}")
        return record

    def send(self, **order: Any) -> None:
        try:
            self._orders.send_bytes(json.dumps(order).encode())
        except ConnectionError as error:
            raise self.failure(_NO_BINDINGS) from error

    def insist(self, **order: Any) -> None:
        """Send an order until Gazebo, which may still be starting, has taken it."""
        deadline_s = time.monotonic() + _PATIENCE_S
        while True:
            self.send(**order, confirm=True)
            if self._next(self._orders)["done"]:
                return
            if any(process.poll() is not None for process in self.processes) or time.monotonic() > deadline_s:
                raise self.failure("Gazebo did not start")
            time.sleep(0.05)

    def run(self, world_name: str) -> None:
        self.insist(
            service=f"/world/{world_name}/control", type=("world_control", "WorldControl"), fields={"pause": False}
        )

    def failure(self, what: str) -> ChildProcessError:
        self._log.seek(0)
        lines = re.sub(r"\x1b\[[\d;]*m", "", self._log.read().decode(errors="replace")).strip().splitlines()
        errors = [line for line in lines if re.search(r"\[err|error\b", line, re.IGNORECASE)]
        return ChildProcessError(": ".join([what, *(errors[:1] or lines[-1:])]))


@contextmanager
def gazebo(
    world: Path | None, topics: Mapping[str, str], window: bool = False, resources: Path | None = None
) -> Iterator[Session]:
    """Start a paused Gazebo on `world`, in a partition of its own. With None, join the one that the user runs."""
    program, environment = find_gazebo(), dict(os.environ)
    prefix = program.parent.parent
    if (prefix / "conda-meta").is_dir():  # what activating that environment would do, and none of ours in its way
        environment |= {"OGRE2_RESOURCE_PATH": f"{prefix}/lib/OGRE-Next", "CONDA_PREFIX": str(prefix)}
        environment["PATH"] = f"{program.parent}{os.pathsep}{environment.get('PATH', '')}"
        for name in ("LD_LIBRARY_PATH", "PYTHONPATH", "GZ_CONFIG_PATH"):
            environment.pop(name, None)
    if world:
        environment |= {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"synfly_{secrets.token_hex(4)}"}
        environment.pop("GZ_RELAY", None)
        folders = [resources, environment.get("GZ_SIM_RESOURCE_PATH")]
        environment["GZ_SIM_RESOURCE_PATH"] = os.pathsep.join(str(folder) for folder in folders if folder)
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile("a+b"))
        session = Session(stack, topics, environment, log)
        commands = [["-s", str(world), *([] if window else ["--headless-rendering"])], ["-g"]] if world else []
        for arguments in commands[: 1 + window]:
            process = stack.enter_context(
                child([str(program), "sim", *arguments], env=environment, stdout=log, stderr=log)
            )
            if arguments != ["-g"]:  # closing the window does not end the flight
                session.processes.append(process)
        yield session
