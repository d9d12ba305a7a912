"""Input past a limit is refused before it can use up the computer, and an interrupted command loses nothing."""

import json
import resource
import struct
import subprocess
import sys
import time
import zlib

import pytest
from drones import picture_with_drone

from synfly_core import Camera
from synfly_io.pictures import write_picture


def capped(**limits):
    def apply():
        for name, most in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    return {"preexec_fn": apply}


def png_that_claims(side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(bytes(99)), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


ALIASES = "a0: &a0 [1, 2]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
TOO_MUCH = {
    "aliases": ("fly --world w.yaml", ALIASES, "aliases"),
    "an alias to itself": ("fly --world w.yaml", "objects: &a [*a]", "aliases"),
    "nesting": ("fly --world w.yaml", "objects: " + "[" * 200_000, "32 deep"),
    "bytes": ("fly --world w.yaml", "# so long\n" * 10**6, "256 kB"),
    "area": ("fly --world w.yaml", "size_m: [1e7, 1e7]", "size_m"),
    "solids": ("fly --world w.yaml", "objects: [{class: a, shape: sphere, width_m: 1, one_per_m2: 0.001}]", "100,000"),
    "pixels": ("detect a.png", png_that_claims(30_000), "178 megapixels"),
    "JSON nesting": ("import --out x a.json", "[" * 10**6, "not valid JSON"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused_within_a_small_budget(synfly, tmp_path, name):
    command, content, cause = TOO_MUCH[name]
    (tmp_path / command.split()[-1]).write_bytes(content if isinstance(content, bytes) else content.encode())
    done = synfly(*command.split(), status=2, cwd=tmp_path, **capped(DATA=10**9, CPU=20))
    (line,) = done.stderr.splitlines()
    assert cause in line


@pytest.fixture(scope="module")
def sources(synfly, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "photos").mkdir()
    for number in range(24):
        write_picture(
            folder / f"photos/{number}.jpg", picture_with_drone(Camera.from_fov(320, 240, 90), 3 + number / 9)
        )
    for command in (
        "fly --length 5 --record bag",
        "turntable folding --frames 30 --resolution 160x120 --out filmed",
        "key filmed/turntable.mp4 --out cutouts",
        "composite cutouts photos --frames 60 --out drones",
    ):
        synfly(*command.split(), cwd=folder)
    return folder


LONG = {
    "render": "render forest --frames 600 --out",
    "record": "fly --length 5 --record",
    "import": "import bag --out",
    "replay": "replay bag --out",
    "detect": "detect photos --out",
    "turntable": "turntable folding --frames 30 --resolution 160x120 --out",
    "key": "key filmed/turntable.mp4 --out",
    "composite": "composite cutouts photos --frames 200 --out",
    "export": "export drones --out",
}


@pytest.mark.parametrize("name", LONG)
def test_a_kill_or_a_full_disk_leaves_the_earlier_result_and_a_rerun_finishes(synfly, sources, tmp_path, name):
    """`train` and `adapt` continue from a checkpoint, and have tests of their own."""
    arguments = [*LONG[name].split(), out := tmp_path / "résultat du jour", "--overwrite", "--json"]

    def held():
        return {path: path.read_bytes() for path in out.glob("[!.]*/*") if path.is_file()} | {
            path: path.read_bytes() for path in out.iterdir() if path.is_file()
        }

    synfly(*arguments, cwd=sources)
    earlier = held()
    with subprocess.Popen([sys.executable, "-m", "synfly", *map(str, arguments)], cwd=sources) as process:
        while not any(out.glob(".synfly-draft-*/new")):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    assert held() == earlier
    done = synfly(*arguments, cwd=sources, status=2, **capped(FSIZE=max(map(len, earlier.values())) // 2))
    assert ("Traceback" in done.stderr, held() == earlier) == (False, True), done.stderr
    assert json.loads(synfly(*arguments, cwd=sources).stdout)
    assert (held().keys(), list(out.glob(".synfly-draft-*"))) == (earlier.keys(), [])
