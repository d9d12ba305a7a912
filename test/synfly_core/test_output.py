import pytest

from synfly_core import InputError
from synfly_core.output import protected, whole_output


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


@pytest.mark.parametrize("name", ["page.html", "mine.html", "deep.html/mine.html"])
def test_a_file_that_the_user_changed_or_added_is_kept(tmp_path, name):
    write(tmp_path, "first")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} is not as synfly wrote it"):
        write(tmp_path, "second", overwrite=True)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    "receipt", ["", "[1]", '{"page.html": 3}', "[" * 10**5], ids=["empty", "list", "number", "deep"]
)
def test_a_damaged_receipt_proves_nothing(tmp_path, receipt):
    write(tmp_path, "first")
    (tmp_path / ".synfly-receipt").write_text(receipt)
    with pytest.raises(InputError, match="not as synfly wrote it"):
        write(tmp_path, "second", overwrite=True)


def test_a_single_file_is_replaced_only_while_it_is_ours(tmp_path):
    def save(text):
        with whole_output(tmp_path / "model.onnx", True) as draft:
            draft.write_text(text)

    save("first")
    save("second")
    (tmp_path / "model.onnx").write_text("mine")
    with pytest.raises(InputError, match="not as synfly wrote it"):
        save("third")


def test_a_result_can_be_moved_and_is_never_replaced_while_it_is_an_input(tmp_path):
    write(tmp_path / "here", "first")
    (tmp_path / "here").rename(tmp_path / "there")
    (tmp_path / "link").symlink_to(tmp_path / "there")
    for source in ("there", "there/page.html", "link"):
        with protected([tmp_path / source]), pytest.raises(InputError, match="what this command reads"):
            write(tmp_path / "there", "second", overwrite=True)
    with protected([tmp_path]):
        write(tmp_path / "there", "second", overwrite=True)
    assert (tmp_path / "there/page.html").read_text() == "second"
