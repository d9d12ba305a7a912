"""Runs `synfly` in a process that is forked with torch already imported, which saves several seconds."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["torch._dynamo", "torch.onnx", "onnxscript", "timm", "sklearn.linear_model"])


def run_forked(arguments, timeout_s, cwd="."):
    with TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = _SERVER.Process(target=_command, args=[arguments, cwd, outputs])
        process.start()
        process.join(timeout_s)
        process.kill()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(path.read_text() for path in outputs))


def _command(arguments, cwd, outputs):
    from synfly.cli import main

    for stream, path in zip((sys.stdout, sys.stderr), outputs, strict=True):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream.fileno())
    os.chdir(cwd)
    sys.argv[1:] = arguments
    main()
