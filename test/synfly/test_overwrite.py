"""`--overwrite` removes only what synfly wrote, and never what the same command reads."""

import numpy as np
import pytest

from synfly_io.pictures import write_picture

FLY = ("fly", "--model", "blind", "--length", 3)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "photos").mkdir()
    write_picture(tmp_path / "photos/one.png", np.full((24, 32, 3), 90, np.uint8))
    return tmp_path


@pytest.mark.parametrize(
    ("theirs", "command"),
    [
        ("bags/monday.mcap", (*FLY, "--record", "bags")),
        ("papers/report.html", (*FLY, "--out", "papers")),
        ("site/manifest.json", ("import", "photos", "--out", "site")),
        ("notes.txt", ("import", "photos", "--out", "notes.txt")),
    ],
)
def test_a_users_file_with_one_of_our_names_is_kept(synfly, home, theirs, command):
    (home / theirs).parent.mkdir(exist_ok=True)
    (home / theirs).write_text("years of work")
    before = contents(home)
    assert "choose another --out" in synfly(*command, "--overwrite", status=2, cwd=home).stderr
    assert contents(home) == before


def test_a_data_set_is_replaced_by_another_but_not_by_its_own_import(synfly, home):
    for _ in range(2):
        synfly("import", "photos", "--out", "data", "--overwrite", cwd=home)
    before = contents(home)
    done = synfly("import", "data", "--width", 16, "--out", "data/../data", "--overwrite", status=2, cwd=home)
    assert "what this command reads" in done.stderr
    assert contents(home) == before
