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
from pathlib import Path
from typing import IO, Any

from synfly_core import InputError
from synfly_core.processes import Process, child
from synfly_core.resources import shipped

_PATIENCE_S = 120.0  # the first frame compiles shaders, which is slow without a GPU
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
        self._log, (self._line, theirs) = log, Pipe()
        python = shutil.which("python3", path=find_gazebo().parent) or sys.executable
        relay = [python, str(Path(__file__).with_name("relay.py")), str(theirs.fileno()), json.dumps(topics)]
        options = {"env": environment, "stdout": log, "stderr": log}
        self.processes: list[Process] = [stack.enter_context(child(relay, pass_fds=[theirs.fileno()], **options))]
        theirs.close()
        stack.callback(self._line.close)

    def receive(self) -> Record:
        deadline_s = time.monotonic() + _PATIENCE_S
        try:
            while not self._line.poll(0.2):
                if any(process.poll() is not None for process in self.processes) or time.monotonic() > deadline_s:
                    raise self.failure("Gazebo ended, or fell silent")
            header, _, content = self._line.recv_bytes().partition(b"\n")
        except (EOFError, ConnectionError) as error:
            raise self.failure("Gazebo's Python bindings (gz-transport, gz-msgs) failed") from error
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
            self._line.send_bytes(json.dumps(order).encode())
        except ConnectionError as error:
            raise self.failure("Gazebo's Python bindings (gz-transport, gz-msgs) failed") from error

    def insist(self, **order: Any) -> None:
        """Send an order until Gazebo, which may still be starting, has taken it."""
        name, deadline_s = order.get("service") or order["topic"], time.monotonic() + _PATIENCE_S
        while True:
            self.send(**order, confirm=True)
            if self.until(lambda record: record["topic"] == name, "answer")["done"]:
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
