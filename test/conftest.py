import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from forked_command import run_forked
from hypothesis import settings

from synfly_ros.harness.local_graph import free_port, isolate

isolate()
os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, where torch's threads would spin waiting for each other
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The manual's pages take longest, and would leave one worker idle at the end."""
    items.sort(key=lambda item: item.path.name != "test_docs.py")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def port():
    return free_port()


@pytest.fixture(scope="session")
def data():
    """The public test data: real images, calibrations and bags, with `labels/` beside it."""
    folder = Path(os.environ.get("SYNFLY_DATA", "no such folder"))
    if not folder.is_dir():
        pytest.skip("set SYNFLY_DATA to the folder of public test data")
    return folder.resolve()


@pytest.fixture(scope="session")
def synfly():
    """Runs the real command."""

    def run(*arguments, status=0, **options):
        words = list(map(str, arguments))
        if words[:1] in (["train"], ["adapt"]):
            done = run_forked(words, 280, **options)
        else:
            command = [sys.executable, "-m", "synfly", *words]
            done = subprocess.run(command, capture_output=True, text=True, timeout=280, **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def forest_data(tmp_path_factory):
    from synfly.datasets.rendering import render_dataset
    from synfly_core import Camera
    from synfly_sim import Style, World

    out = tmp_path_factory.mktemp("data") / "forest"
    return render_dataset(World.load("forest"), Style.RANDOMISED, Camera.from_fov(64, 48, 90), 1100, 77, out, workers=1)
