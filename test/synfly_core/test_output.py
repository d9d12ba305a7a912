import pytest

from synfly_core import InputError
from synfly_core.output import whole_output


def write(path, text, overwrite=False, fail=False):
    with whole_output(path, overwrite, ["*.html"]) as folder:
        (folder / "page.html").write_text(text)
        if fail:
            raise KeyboardInterrupt


def test_an_interrupted_write_leaves_the_earlier_result_and_nothing_else(tmp_path):
    write(tmp_path / "out", "first")
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out", "second", overwrite=True, fail=True)
    assert (tmp_path / "out/page.html").read_text() == "first"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_result_is_replaced_only_when_asked(tmp_path):
    write(tmp_path, "first")
    with pytest.raises(InputError, match="--overwrite"):
        write(tmp_path, "second")
    write(tmp_path, "third", overwrite=True)
    assert (tmp_path / "page.html").read_text() == "third"


def test_other_files_are_never_overwritten(tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    for path in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(InputError, match="another --out"):
            write(path, "page", overwrite=True)
    assert (tmp_path / "thesis.tex").read_text() == "years of work"


def test_the_working_folder_stays_the_same_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    here = type(tmp_path)(".")
    write(here, "first")
    write(here, "second", overwrite=True)
    assert (here / "page.html").read_text() == "second"


def test_a_writer_clears_no_draft_of_one_that_is_alive(tmp_path):
    with whole_output(tmp_path / "slow", False, ["*.html"]) as folder:
        write(tmp_path / "quick", "meanwhile")
        (folder / "page.html").write_text("at last")
    assert (tmp_path / "slow/page.html").read_text() == "at last"
