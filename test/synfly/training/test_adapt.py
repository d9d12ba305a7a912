import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from genesis_perception import CollisionPredictor, Segmenter
from synfly.datasets.rendering import render_dataset
from synfly.training import adapting
from synfly_core import Camera
from synfly_core.receipts import RECEIPT
from synfly_io.footage import Footage
from synfly_io.pictures import write_picture
from synfly_sim import Style, World

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A place with a look of its own, and no labels."""
    root = tmp_path_factory.mktemp("site")
    (root / NAME).mkdir()
    for number, frame in enumerate(
        render_dataset(
            World.load("warehouse"), Style.CRUDE, Camera.from_fov(128, 96, 90), 48, 5, root / "true", workers=1
        )
    ):
        write_picture(root / NAME / f"{number}.png", np.ascontiguousarray(255 - frame.image[..., ::-1]))
    return root / NAME


def test_a_killed_run_continues_and_gives_a_model_and_a_report(synfly, photos, tmp_path):
    model = tmp_path / "site.onnx"
    arguments = ["adapt", photos, "--world", "warehouse", "--minutes", 0.4, "--processes", 1, "--out", model]
    with subprocess.Popen([sys.executable, "-m", "synfly", *map(str, arguments)]) as process:
        while not (tmp_path / "site.adapting/translator.checkpoint").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert "other footage or settings" in synfly(*arguments, "--seed", 1, status=2).stderr
    done = synfly(*arguments, "--json")
    result = json.loads(done.stdout)
    assert ("continuing from step" in done.stderr, "making footage" in done.stderr) == (True, False)
    assert {path.name for path in tmp_path.iterdir() if path.suffix != RECEIPT} == {
        "site.onnx",
        "site.safetensors",
        "site.html",
    }
    assert result["scores"]["held_out"]["model"]["in_view"]["auroc"] > 0.93
    assert any("too little" in warning for warning in result["warnings"])
    assert ("translated_by" in CollisionPredictor(model).card.recipe["data"][0]) != result["collapsed"]
    assert "--overwrite" in synfly(*arguments, status=2).stderr
    if shutil.which("chromium"):
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            ).new_page(offline=True)
            page.goto(model.with_suffix(".html").as_uri())
            assert page.inner_text("h1") == f"A collision model for {NAME}"
            assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [256] * 32


def test_a_collapse_is_reported_and_its_frames_are_not_trained_on(tmp_path):
    (tmp_path / "lens cap").mkdir()
    for number in range(20):
        write_picture(tmp_path / f"lens cap/{number}.png", np.full((48, 64, 3), 6, np.uint8))
    plan = adapting.Plan("segmentation", World.load("forest"), 0.05, 0, tmp_path, 90)
    result = adapting.adapt_to_site(Footage(tmp_path / "lens cap"), plan, tmp_path / "site.onnx", workers=1)
    assert (result["collapsed"], result["distinct_views"], "collapsed" in result["warnings"][0]) == (True, 0, True)
    assert [data["style"] for data in Segmenter(tmp_path / "site.onnx").card.recipe["data"]] == ["randomised"]


def test_a_few_frames_are_refused_and_leave_nothing(synfly, photos, tmp_path):
    assert (
        "too little"
        in synfly("adapt", photos / "1.png", "--world", "forest", "--out", tmp_path / "m.onnx", status=2).stderr
    )
    assert not list(tmp_path.iterdir())
