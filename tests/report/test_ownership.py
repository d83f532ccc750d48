"""A run replaces only what asrlm wrote."""

import os
import shutil
from pathlib import Path

import pytest

from asrlm import AsrlmError
from asrlm.report.ownership import LOCK, MANIFEST, result_folder, unlisted_files
from asrlm.report.plots.errors import error_plots
from tests.samples import jsonl

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def compare(cli, write, model_m, monkeypatch):
    monkeypatch.setattr("asrlm.report.plots.TOPICS", {"Errors": error_plots})  # one is enough
    for name in ("dev", "test"):
        write(f"{name}.jsonl", jsonl((name + "1", "fox red", -1), (name + "1", "red fox", -2)))
        write(f"{name}.txt", f"{name}1 red fox\n")

    def run(lm="m.arpa", ref="test.txt", test="test.jsonl"):
        sets = ["--dev", "dev.jsonl", "--dev-ref", "dev.txt", "--test", test, "--test-ref", ref]
        return cli("compare", "--lm", lm, *sets, "--out", "o")

    return run


def contents(folder="o"):
    files = (file for file in Path(folder).rglob("*") if file.is_file() and file.name != LOCK)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def weights_file():
    [file] = Path("o/weights").iterdir()
    return f"weights/{file.name}"


@pytest.mark.parametrize("name", ["results.csv", "results.json", "plots/text-size-wer.svg"])
def test_a_file_of_the_users_is_not_replaced(compare, write, name):
    write(f"o/{name}", "mine")
    run = compare()
    assert run.status == 2 and "asrlm did not write this file" in run.err
    assert contents() == {name: b"mine"}


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_a_result_that_is_now_an_input_is_not_replaced(compare, link):
    assert compare().status == 0
    before, oracle = contents(), "o/transcripts/oracle.txt"
    if link:
        link(oracle, "ref.txt")
    run = compare(ref="ref.txt" if link else oracle)
    assert run.status == 2 and "would replace an input" in run.err
    assert contents() == before


def test_a_run_takes_the_place_of_the_last_but_for_what_was_edited(compare, write):
    write("o/transcripts/notes.txt", "mine")
    assert compare().status == 0
    first = weights_file()
    edited = write(f"o/transcripts/{Path(first).stem}.txt", "edited")
    assert "has been edited" in compare().err
    assert compare(shutil.copy("m.arpa", "other.arpa")).status == 0
    assert first in contents()
    assert (edited.read_text(), contents()["transcripts/notes.txt"]) == ("edited", b"mine")


def test_a_folder_with_no_manifest_is_used_where_its_files_are_ours(compare, write):
    assert compare().status == 0
    Path("o", MANIFEST).unlink()
    before = {name: data for name, data in contents().items() if not name.startswith(".")}
    assert set(unlisted_files(Path("o"))) == before.keys()
    for name in before:
        write(f"o/{name}", "mine\nand more\n")
        assert "asrlm did not write this file" in compare().err
        write(f"o/{name}", before[name])
    assert compare().status == 0
    [earlier] = Path("o").glob("earlier-*")
    assert contents(earlier) == before


def test_the_stored_results_are_known_as_ours():
    assert unlisted_files(STORED) == ["results.json", "results.csv"]


def test_a_second_run_at_the_same_time_is_refused(compare):
    with result_folder(Path("o"), [], []):
        run = compare()
    assert run.status == 2 and "another run is writing here" in run.err
    assert compare().status == 0


def test_an_interrupted_run_leaves_the_last_results_whole(tmp_path):
    def interrupted(scratch):
        (scratch / "a").write_text("new")
        raise KeyboardInterrupt

    with result_folder(tmp_path, ["a"], []) as folder:
        folder.replace(lambda scratch: (scratch / "a").write_text("old"))
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt), result_folder(tmp_path, ["a"], []) as folder:
        folder.replace(interrupted)
    assert contents(tmp_path) == before


def test_a_plot_that_a_run_does_not_draw_goes(tmp_path):
    for name in ("old.svg", "new.svg"):
        with result_folder(tmp_path, [], []) as folder:
            folder.replace(lambda scratch, name=name: (scratch / name).write_text("<svg/>"))
    assert contents(tmp_path).keys() == {"new.svg", MANIFEST}


def test_a_run_that_kept_nothing_leaves_no_folder(tmp_path):
    with pytest.raises(AsrlmError), result_folder(tmp_path / "a/b", [], []):
        raise AsrlmError("bad input")
    assert not list(tmp_path.iterdir())


def test_results_hold_no_absolute_path(compare, tmp_path):
    files = (tmp_path / name for name in ("m.arpa", "test.txt", "test.jsonl"))
    assert compare(*files).status == 0
    assert [name for name, data in contents().items() if tmp_path.name.encode() in data] == []
