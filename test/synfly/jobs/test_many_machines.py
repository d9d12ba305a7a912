import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest

from synfly.jobs.parallel import run_jobs
from synfly_core import InputError
from synfly_core.processes import child
from synfly_core.receipts import RECEIPT
from synfly_io import Dataset
from synfly_ros.harness.local_graph import free_port

# The first keeps Ray to loopback.
LOCAL = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token"}
pytestmark = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="module")
def cluster():
    port = free_port()
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(prefix="ray-") as folder:
        for name, value in LOCAL.items():
            patch.setenv(name, value)
        # Without this file, a head asks the cloud's metadata address where it runs, even with its reports off.
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        patch.setenv("HOME", folder)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(16))
        options = f"--head --block --node-ip-address 127.0.0.1 --port {port} --num-cpus 2 --num-gpus 0"
        options += f" --include-dashboard false --object-store-memory 100000000 --temp-dir {folder}"
        with child(
            [str(Path(sys.executable).with_name("ray")), "start", *options.split()], stdout=subprocess.PIPE
        ) as head:
            assert any(b"Ray runtime started" in line for line in head.stdout)
            yield f"127.0.0.1:{port}"


def writers_into(folder):
    """Ray's workers that were given a job from this folder."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").resolve() == folder and (process / "cmdline").read_bytes().startswith(b"ray::_run"):
                yield int(process.name)
        except OSError:
            continue


def test_a_cluster_renders_what_one_process_does_even_when_a_worker_is_killed(synfly, cluster, tmp_path):
    arguments = ["render", "forest", "--frames", "4200", "--style", "crude", "--seed", "3"]
    with subprocess.Popen(
        [sys.executable, "-m", "synfly", *arguments, "--ray", cluster, "--out", "many"], cwd=tmp_path
    ) as driver:
        while not (workers := list(writers_into(tmp_path))):
            assert driver.poll() is None
            time.sleep(0.02)
        os.kill(workers[0], signal.SIGKILL)
        assert driver.wait(200) == 0
    synfly(*arguments, "--processes", 1, "--out", tmp_path / "one")
    many, one = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in ("many", "one"))
    assert (many == one, len(Dataset(tmp_path / "many"))) == (True, 4200)


def test_flights_on_a_cluster_are_the_same_flights(synfly, cluster):
    arguments = ["fly", "--runs", 3, "--length", 8, "--json"]
    assert json.loads(synfly(*arguments, "--ray", cluster).stdout) == json.loads(
        synfly(*arguments, "--processes", 1).stdout
    )


def test_a_missing_cluster_or_folder_is_named(synfly, cluster):
    assert "no Ray cluster answers" in synfly("fly", "--ray", f"127.0.0.1:{free_port()}", status=2).stderr
    with pytest.raises(InputError, match="lacks /nowhere"):
        list(run_jobs("reading", partial(open), ["/nowhere"], cluster))


def test_two_processes_train_one_model(forest_data, tmp_path):
    launcher = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {free_port()} -m synfly"
    )
    arguments = [
        "train",
        "collision",
        str(forest_data.folder),
        "--from",
        "collision",
        "--minutes",
        "0.08",
        "--out",
        "m.onnx",
        "--json",
    ]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [sys.executable, *launcher.split(), *arguments],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.returncode == 0, done.stderr
    card = json.loads(done.stdout)
    assert (card["recipe"]["processes"], card["scores"]["held_out"]["model"]["in_view"]["auroc"] > 0.85) == (2, True)
    assert {path.name for path in tmp_path.iterdir() if path.suffix != RECEIPT} == {"m.onnx", "m.safetensors"}
