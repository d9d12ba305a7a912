"""Times rivals in turns, so that a busy moment hits each alike, and measures whole commands."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from synfly_core.processes import python

SIZES = {"QVGA": (320, 240), "VGA": (640, 480), "1080p": (1920, 1080)}


def milliseconds(rivals, rounds, repeats=1):
    """Each rival's times, by its name."""
    taken = {name: [] for name in rivals}
    for run in rivals.values():
        run()
    for _ in range(rounds):
        for name, run in rivals.items():
            for _ in range(repeats):
                began = time.perf_counter()
                run()
                taken[name].append(1000 * (time.perf_counter() - began))
    return {name: np.array(values) for name, values in taken.items()}


def percentiles(taken_ms, digits=2):
    return " / ".join(f"{value:.{digits}f}" for value in np.percentile(taken_ms, (50, 99))) if len(taken_ms) else "-"


def peak_mb(pid):
    """The kernel's own count for a child would include its parent's memory before the exec."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1000 for line in lines if line.startswith("VmHWM")), 0.0)


def command(*arguments):
    """Run `synfly`, and return its seconds, the cores that it kept busy, and its processes' summed peaks in MB."""
    began, peaks, cpu_s = time.perf_counter(), {}, {}
    with psutil.Popen(python("synfly", *map(str, arguments)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                for member in (process, *process.children(recursive=True)):
                    peaks[member.pid] = peak_mb(member.pid) or peaks.get(member.pid, 0.0)
                    cpu_s[member.pid] = sum(member.cpu_times()[:2])
            time.sleep(min((time.perf_counter() - began) / 20, 0.1))
    seconds = time.perf_counter() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return seconds, sum(cpu_s.values()) / seconds, sum(peaks.values())
